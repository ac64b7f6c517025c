package suite

import (
	"os/exec"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
)

const echoes = `using Sockets
const PORT, SERVER = listenany(ip"127.0.0.1", 0)
@async while true
    peer = accept(SERVER)
    write(peer, read(peer, 100_000))
end
function perf_workload(_)
    peer = connect(ip"127.0.0.1", PORT)
    write(peer, zeros(UInt8, 100_000))
    read(peer, 100_000)
end`

func TestInterfaceCollectorsCountRealTraffic(t *testing.T) {
	t.Parallel()
	site := siteAt(t, demoAt(t, "1.8.0", tree{"perf/echo.jl": echoes}))
	sample := func(collector, device string) (float64, error) {
		task := featureTask(site, "echo", &perfchecker.Feature{Collector: collector}, &perfchecker.Variant{
			Entrypoint: "perf/echo.jl", Options: perfchecker.Options{Interface: device},
		})
		values, err := task.Standalone(t.Context(), site, 1)
		return values["network.io.sent"], err
	}
	// Other tests use the machine's loopback too.
	if sent, err := sample("network_interface", "lo"); err != nil || sent < 200_000 {
		t.Errorf("on lo it sent %v B: %v", sent, err)
	}
	if exec.Command("unshare", "--map-root-user", "--net", "true").Run() != nil {
		_, err := sample("network_isolated", "")
		wantError(t, err, "user namespaces")
		t.Skip("NOT TESTED: this machine allows no network namespace")
	}
	if sent, err := sample("network_isolated", ""); err != nil || sent < 200_000 || sent > 300_000 {
		t.Errorf("alone it sent %v B: %v", sent, err)
	}
	_, err := sample("network_isolated", "eth0")
	wantError(t, err, "no network interface eth0")
}
