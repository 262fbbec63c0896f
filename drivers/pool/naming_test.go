package pool

import (
	"fmt"
	"testing"

	"github.com/clfuzz/clfuzz/drivers"
	"github.com/clfuzz/clfuzz/drivers/internal/opencl"
)

func TestNames(t *testing.T) {
	for want, d := range map[string]opencl.Description{
		"nvidia-h100-80gb-hbm3 nvidia NVIDIA true":       {Platform: "NVIDIA CUDA", Name: "NVIDIA H100 80GB HBM3", Driver: "580.178.04"},
		"amd-gfx1030 amd AMD true":                       {Platform: "AMD Accelerated Parallel Processing", PlatformVendor: "Advanced Micro Devices, Inc.", Name: "gfx1030"},
		"intel-cpu-2026.22 intel-cpu Intel false":        {Platform: "Intel(R) OpenCL", Name: "AMD EPYC", Driver: "2026.22.10.0.01_160000", CPU: true},
		"intel-gpu-22.43 intel-gpu Intel true":           {Platform: "Intel(R) OpenCL HD Graphics", Driver: "22.43.24595"},
		"pocl-7.1 pocl-cpu PoCL false":                   {Platform: "Portable Computing Language", Driver: "7.1", CPU: true},
		"rusticl-25.0.7-radeon rusticl-radeon Mesa true": {Platform: "rusticl", Name: "AMD Radeon RX 6800", Driver: "25.0.7"},
		"acme-cl-2.1-gpu acme-cl Acme Ltd true":          {Platform: "Acme(TM) CL", PlatformVendor: "Acme Ltd", Driver: "v2.1"},
	} {
		i := describe(d, &library{})
		if got := fmt.Sprint(i.ID, " ", i.Family, " ", i.Vendor, " ", i.GPU); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLabelsInAnyScriptAreKeptApart(t *testing.T) {
	for label, want := range map[string]string{
		"": "cc", "Main(TM) #2": "cc-main-2", "夜间": "cc-夜间", "ночь 2": "cc-ночь-2", "रात": "cc-रात", "+": "cc-7ebe16cd", "++": "cc-9b1516d6",
	} {
		info := drivers.Info{ID: "cc"}
		if (Source{Label: label}).apply(&info); info.ID != want {
			t.Errorf("%q: got %s, want %s", label, info.ID, want)
		}
	}
}
