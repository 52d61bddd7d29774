// Package bpf holds the compiled probes, for package tracer. event.h defines
// what they send.
package bpf

import "github.com/cilium/ebpf"

//go:generate go tool bpf2go -cc clang-14 -strip llvm-strip-14 -target amd64,arm64 -no-global-types probes probes.c -- -O2 -g -Wall -Werror -nostdinc

// Spec returns the probes for this architecture, not yet loaded.
func Spec() (*ebpf.CollectionSpec, error) {
	return loadProbes()
}
