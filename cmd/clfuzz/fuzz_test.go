package main

import "testing"

func TestSlurmShard(t *testing.T) {
	for want, env := range map[string]map[string]string{
		"0/1": {},
		"2/3": {"ID": "2", "MIN": "0", "MAX": "2", "COUNT": "3"},
		"0/4": {"ID": "1", "MIN": "1", "MAX": "4", "COUNT": "4"},
		"6/7": {"ID": "8", "MIN": "2", "MAX": "8", "COUNT": "3"},
		"1/5": {"ID": "1", "COUNT": "5"},
	} {
		got := slurmShard(func(name string) string { return env[name[len("SLURM_ARRAY_TASK_"):]] })
		if got != want {
			t.Errorf("%v gives shard %s, want %s", env, got, want)
		}
	}
}
