package model

import (
	"slices"
	"strings"
)

// A role says what a piece of device work counts as.
type role uint8

const (
	roleCompute role = iota
	roleCopy
	roleCommunication
	roleUnplaced // it ran somewhere in its stretch
)

func roleOf(category Category, direction Direction, name string) role {
	switch {
	case category == CategoryCollective, category == CategoryKernel && communicates(name):
		return roleCommunication
	case category == CategoryCopy && direction != DirectionFill:
		return roleCopy
	}
	return roleCompute
}

// communicationWords are in the names of the kernels of collective libraries, and of those that frameworks bring themselves.
var communicationWords = []string{
	"nccl", "rccl", "msccl", "oneccl", "nvshmem", "rocshmem", "deep_ep::", "cross_device_reduce",
	"all_reduce", "allreduce", "all_gather", "allgather", "reduce_scatter", "reducescatter", "all_to_all", "alltoall",
}

// communicates reports whether a kernel exchanges data with other ranks, going by its name:
//
//	ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*, unsigned long, ncclWork*)
//	void multimem_all_reduce_kernel<c10::BFloat16, 16>(c10::BFloat16*, unsigned long)
func communicates(kernel string) bool {
	// Generated kernels are named after the operators around them, and only compute.
	if strings.HasPrefix(kernel, "triton_") {
		return false
	}
	function, _, _ := strings.Cut(kernel, "<")
	function = strings.ReplaceAll(strings.ToLower(function), "small", "") // "small_reduce" is no all-reduce
	return slices.ContainsFunc(communicationWords, func(word string) bool { return strings.Contains(function, word) })
}
