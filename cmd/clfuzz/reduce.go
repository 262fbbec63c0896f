package main

import "github.com/clfuzz/clfuzz/cmd/internal/cli"

func init() { register(cli.ReduceCommand) }
