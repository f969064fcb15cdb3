package sycl

import (
	"strings"

	"github.com/tracemend/tracemend/parse/format"
	"github.com/tracemend/tracemend/parse/internal/formats/symbol"
)

// waitList ends the parameters of every call that enqueues work.
const waitList = " num_events wait_list event"

// piParameters names the positional arguments of PI calls, as of oneAPI 2024.2.
// Alternatives for the call's name are separated by "|".
var piParameters = map[string]string{
	"piPlatformsGet": "num_entries platforms num_platforms",
	"piDevicesGet":   "platform device_type num_entries devices num_devices",
	"piPlatformGetInfo|piDeviceGetInfo|piEventGetInfo|piEventGetProfilingInfo|piContextGetInfo|piQueueGetInfo|piProgramGetInfo|piKernelGetInfo|piMemGetInfo": "object param_name size value size_ret",

	"piQueueFinish|piQueueFlush":              "queue",
	"piTearDown":                              "parameter",
	"piextDeviceSelectBinary":                 "device binaries num_binaries selected_index",
	"piPluginGetBackendOption":                "platform frontend_option backend_option",
	"piContextCreate":                         "properties num_devices devices notify user_data context",
	"piQueueCreate|piextQueueCreate":          "context device properties new_queue",
	"piMemBufferCreate":                       "context flags size host_ptr mem properties",
	"piProgramCreate":                         "context il length program",
	"piProgramCreateWithBinary":               "context num_devices devices lengths binaries num_metadata metadata status program",
	"piProgramBuild":                          "program num_devices devices options notify user_data",
	"piProgramCompile":                        "program num_devices devices options num_headers headers header_names notify user_data",
	"piProgramLink":                           "context num_devices devices options num_inputs inputs notify user_data program",
	"piProgramGetBuildInfo":                   "program device param_name size value size_ret",
	"piKernelCreate":                          "program kernel_name kernel",
	"piKernelSetArg|piextKernelSetArgPointer": "kernel index size value",
	"piextKernelSetArgMemObj":                 "kernel index properties mem",
	"piKernelSetExecInfo":                     "kernel param_name size value",
	"piKernelGetGroupInfo":                    "kernel device param_name size value size_ret",
	"piEventsWait":                            "num_events event_list",
	"piEnqueueMemBufferCopy":                  "queue src dst src_offset dst_offset size" + waitList,
	"piEnqueueMemBufferFill":                  "queue buffer pattern pattern_size offset size" + waitList,
	"piEnqueueMemBufferMap":                   "queue buffer blocking flags offset size" + waitList + " mapped",
	"piEnqueueMemUnmap":                       "queue buffer mapped" + waitList,
	"piextUSMDeviceAlloc|piextUSMSharedAlloc": "new_ptr context device properties size alignment",
	"piextUSMHostAlloc":                       "new_ptr context properties size alignment",
	"piextUSMFree":                            "context ptr",
	"piextUSMGetMemAllocInfo":                 "context ptr param_name size value size_ret",
	"piextUSMEnqueueMemcpy":                   "queue blocking dst src size" + waitList,
	"piextUSMEnqueueMemset":                   "queue ptr value count" + waitList,
	"piextUSMEnqueuePrefetch":                 "queue ptr size flags" + waitList,
	"piextUSMEnqueueMemcpy2D":                 "queue blocking dst dst_pitch src src_pitch width height" + waitList,
	"piextUSMEnqueueMemset2D":                 "queue ptr pitch value width height" + waitList,
	"piextUSMEnqueueFill2D":                   "queue ptr pitch pattern_size pattern width height" + waitList,
	"piextUSMRelease":                         "ptr context",
	"piEnqueueMemBufferCopyRect":              "queue src dst src_origin dst_origin region src_row_pitch src_slice_pitch dst_row_pitch dst_slice_pitch" + waitList,
	"piEnqueueMemImageCopy":                   "queue src dst src_origin dst_origin region" + waitList,
	"piEnqueueMemImageFill":                   "queue image color origin region" + waitList,
	"piextMemImageCopy":                       "queue dst src format description flags src_offset dst_offset copy_extent host_extent" + waitList,
	"piextEnqueueCommandBuffer":               "command_buffer queue" + waitList,
	"piextEnqueueDeviceGlobalVariableRead":    "queue program name blocking count offset dst" + waitList,
	"piextEnqueueDeviceGlobalVariableWrite":   "queue program name blocking count offset src" + waitList,

	"piEnqueueKernelLaunch|piextEnqueueCooperativeKernelLaunch": "queue kernel work_dim global_offset global_size local_size" + waitList,
	"piEnqueueMemBufferReadRect|piEnqueueMemBufferWriteRect": "queue buffer blocking buffer_offset host_offset region " +
		"buffer_row_pitch buffer_slice_pitch host_row_pitch host_slice_pitch ptr" + waitList,

	"piEnqueueMemImageRead|piEnqueueMemImageWrite":       "queue image blocking origin region row_pitch slice_pitch ptr" + waitList,
	"piEnqueueEventsWait|piEnqueueEventsWaitWithBarrier": "queue" + waitList,
	"piEnqueueMemBufferRead|piEnqueueMemBufferWrite":     "queue buffer blocking offset size ptr" + waitList,
}

// A piCall is what the name of a PI call tells.
type piCall struct {
	name       string
	parameters []string       // nil if they are unknown
	effect     *format.Effect // nil if it has none
}

var piCalls = symbol.NewMemo(func(name string) *piCall {
	return &piCall{name: name, parameters: parametersOf(name), effect: effectByName(name)}
})

func parametersOf(call string) []string {
	for calls, names := range piParameters {
		if strings.Contains("|"+calls+"|", "|"+call+"|") {
			return strings.Fields(names)
		}
	}
	if strings.HasSuffix(call, "Retain") || strings.HasSuffix(call, "Release") {
		return []string{"object"}
	}
	return nil
}

// errorNames spells out the bare numbers with which PI calls fail. They are OpenCL's.
var errorNames = map[string]string{
	"-1": "DEVICE_NOT_FOUND", "-2": "DEVICE_NOT_AVAILABLE", "-4": "MEM_OBJECT_ALLOCATION_FAILURE", "-5": "OUT_OF_RESOURCES",
	"-6": "OUT_OF_HOST_MEMORY", "-11": "BUILD_PROGRAM_FAILURE", "-30": "INVALID_VALUE", "-33": "INVALID_DEVICE",
	"-34": "INVALID_CONTEXT", "-38": "INVALID_MEM_OBJECT", "-42": "INVALID_BINARY", "-46": "INVALID_KERNEL_NAME",
	"-52": "INVALID_KERNEL_ARGS", "-54": "INVALID_WORK_GROUP_SIZE", "-59": "INVALID_OPERATION", "-61": "INVALID_BUFFER_SIZE",
}
