package triage

import (
	"slices"
	"strings"
)

// constructs spells the constructs that are not operations, as a title has them.
var constructs = map[string]string{
	"loop": "in a loop", "branch": "at a branch", "switch": "in a switch", "goto": "around a goto", "barrier": "around a barrier",
	"call": "from a function call", "struct": "from a struct", "union": "from a union", "swizzle": "from a swizzle",
	"initialiser": "from an initialiser", "restrict": "with restrict", "variable": "from a variable", "rotation": "from a rotation",
}

// cureTitle turns the key of a cure into words. A key is a rewrite, a construct and
// the class of its operands, such as "expand abs integer"; " + " joins several.
func cureTitle(cure string) string {
	var phrases []string
	for key := range strings.SplitSeq(cure, " + ") {
		if phrase := curePhrase(key); !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	return strings.Join(phrases, " and ")
}

func curePhrase(key string) string {
	rewrite, rest, _ := strings.Cut(key, " ")
	construct, class, _ := strings.Cut(rest, " ")
	if construct == "" || construct == "no" || strings.HasPrefix(construct, "-") && len(construct) > 2 {
		return "(" + key + ")"
	}
	phrase, isStructure := constructs[construct]
	switch {
	case rewrite == "scalarise" && !isStructure:
		phrase = "from vector " + construct
	case rewrite == "unkernel":
		phrase = "from a call to a kernel"
	case !isStructure:
		phrase = "from " + construct
	}
	if class != "" {
		phrase += " (" + class + ")"
	}
	if rewrite == "optimised" {
		phrase += ", when optimised"
	}
	return phrase
}
