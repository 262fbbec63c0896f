package store

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/clfuzz/clfuzz/corpus"
)

// words splits text as both the index and a search do. What it returns means
// nothing special to MATCH.
func words(text string) []string {
	text = unspaced.ReplaceAllString(strings.ToLower(text), " ")
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// unspaced matches text in the scripts that do not set every word apart.
var unspaced = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+`)

// fragments are the parts of a search that are no words, and so are not in the
// index: text in an unspaced script, and symbols that stand by themselves.
func fragments(text string) []string {
	all := unspaced.FindAllString(text, -1)
	for field := range strings.FieldsSeq(text) {
		if len(words(field)) == 0 && !unspaced.MatchString(field) {
			all = append(all, field)
		}
	}
	return all
}

// holdsFragment is the condition that a bug's titles, signatures or notes hold a text.
const holdsFragment = `+id IN (SELECT json_each.value FROM (
		SELECT bug, title AS text FROM titles UNION ALL SELECT bug, signature FROM signatures UNION ALL
		SELECT bug, value FROM ` + standingDecisions + ` WHERE field = 'note')
	CROSS JOIN bugs AS member ON member.id = bug CROSS JOIN json_each(json_array(member.owner, member.root)) WHERE instr(text, ?))`

// tags are words that stand for the whole values of a bug's fields, and start no id.
func tags(vendor, family string, kind corpus.Verdict, status Status) (all []string) {
	for i, value := range []string{vendor, family, string(kind), string(status)} {
		if value != "" {
			all = append(all, "x"+digest(16, num(i), strings.ToLower(value)))
		}
	}
	return all
}

// index makes a bug searchable. ids are its members.
func (t *tx) index(g *cluster, b Bug, ids []string) error {
	texts, err := t.titles(ids)
	if err != nil {
		return err
	}
	texts = append(texts, b.Vendor, b.Family, b.URL, b.Pass, b.Variant)
	for _, id := range ids {
		texts = append(texts, g.nodes[id].Signature)
	}
	for _, d := range g.decided {
		if d.Field == FieldNote && slices.Contains(ids, d.Bug) {
			texts = append(texts, d.Value)
		}
	}
	marks := slices.Concat(ids, tags(b.Vendor, b.Family, b.Kind, b.Status))
	if b.Status.IsOpen() {
		marks = append(marks, tags("", "", "", AnyOpen)...)
	}
	return t.exec("INSERT INTO search (docid, words, tags) VALUES ((SELECT docid FROM bugs WHERE id = ?), ?, ?)",
		b.ID, strings.Join(distinct(words(strings.Join(texts, " "))), " "), strings.Join(marks, " "))
}

// match is the query's words and tags, as MATCH takes them.
func (q Query) match() string {
	terms := tags(q.Vendor, q.Family, q.Kind, q.Status)
	for _, word := range words(q.Text) {
		// A short word, such as a width, would be the start of some id by chance.
		if len(word) < 4 || strings.Trim(word, "0123456789abcdef") != "" {
			word = "words:" + word
		}
		terms = append(terms, word+"*")
	}
	return strings.Join(terms, " ")
}

// fewMatches is how many rows are quicker to fetch and sort than to meet along the index of an order.
const fewMatches = 200

// search adds a query's words and tags to its conditions.
func (t *tx) search(q Query, w *where) error {
	for _, fragment := range fragments(q.Text) {
		w.and(holdsFragment, fragment)
	}
	if q.match() == "" {
		return nil
	}
	var rows string
	err := t.scan("SELECT count(*) < ?2, json_group_array(docid) FROM (SELECT docid FROM search WHERE search MATCH ?1 LIMIT +?2)",
		args{q.match(), fewMatches}, &w.few, &rows)
	if w.few {
		w.and("docid IN "+among, rows)
	} else {
		w.and("+docid IN (SELECT docid FROM search WHERE search MATCH ?)", q.match())
	}
	return err
}
