package parse_test

import (
	"strings"
	"testing"

	"github.com/tracemend/tracemend/internal/tracetest"
	"github.com/tracemend/tracemend/model"
)

func TestKernelsHaveTheirRegistersLDSAndScratch(t *testing.T) {
	const all = "vgpr_count=12 accum_vgpr_count=4 sgpr_count=32 lds_size=2048 scratch_size=16"
	for name, c := range map[string]struct{ log, want string }{
		"rocprofv3": {`Kind,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp,LDS_Block_Size,Scratch_Size,VGPR_Count,Accum_VGPR_Count,SGPR_Count
KERNEL_DISPATCH,1,fill,5000,9000,2048,16,12,4,32
KERNEL_DISPATCH,1,fill,15000,19000,,N/A,12.0,0,32
`, all + "; vgpr_count=12 accum_vgpr_count=0 sgpr_count=32"},
		"an early rocprofv3": {`Kind,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp,Private_Segment_Size,Group_Segment_Size
KERNEL_DISPATCH,1,fill,5000,9000,16,2048
`, "lds_size=2048 scratch_size=16"},
		"a row for each counter": {`Dispatch_Id,Agent_Id,Kernel_Name,LDS_Block_Size,VGPR_Count,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp
1,1,fill,2048,12,SQ_WAVES,4,5000,9000
1,1,fill,2048,12,GRBM_COUNT,7,5000,9000
2,1,fill,2048,12,SQ_WAVES,5,15000,19000
`, "vgpr_count=12 lds_size=2048 SQ_WAVES=4 GRBM_COUNT=7; vgpr_count=12 lds_size=2048 SQ_WAVES=5"},
		"rocprof v1": {`Index,KernelName,gpu-id,lds,scr,arch_vgpr,accum_vgpr,sgpr,BeginNs,EndNs
0,fill,1,2048,16,12,4,32,5000,9000
`, all},
		"rocprofv2": {`Dispatch_ID,GPU_ID,LDS_Per_Workgroup,Scratch_Per_Workitem,Arch_VGPR,Accum_VGPR,SGPR,Kernel_Name,Start_Timestamp,End_Timestamp
0,1,2048,16,12,4,32,fill,5000,9000
`, all},
		"rocprofv2's text": {`Dispatch_ID(1), GPU_ID(4), Queue_ID(1), LDS_Per_Workgroup(2048), Scratch_Per_Workitem(16), Arch_VGPR(12), ` +
			`Accum_VGPR(4), SGPR(32), Wave_Size(64), Kernel_Name("fill"), Begin_Timestamp(5000), End_Timestamp(9000), Correlation_ID(0)
`, all},
	} {
		var kernels []string
		for _, kernel := range tracetest.Select(read(t, []byte(c.log)), model.CategoryKernel, "") {
			var args []string
			for _, arg := range kernel.Extra {
				args = append(args, arg.Name+"="+arg.Value())
			}
			kernels = append(kernels, strings.Join(args, " "))
		}
		got := strings.Join(kernels, "; ")
		if got != c.want {
			t.Errorf("%s gives %q, want %q", name, got, c.want)
		}
	}
}
