package worker

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Site is a revision that is ready to run: all that it takes to start its workers.
type Site struct {
	Target report.Target
	Env    Env
	// Inputs is where its suite finds the files that it includes or reads.
	Inputs Inputs
	// Runtime is the folder that [Install] returned.
	Runtime string
	// Scratch is a folder for temporary files, which the caller removes.
	Scratch string
	// Log is the file for the workers' output. Its folder is the report's logs/.
	Log     string
	Threads int
	// Flags are the user's own for Julia.
	Flags []string
	// Image is the folder of the compiled workloads, or empty.
	Image string
	// FromSource has a worker load the package from its source, and so have a build of its own.
	FromSource bool

	// BuildTime is how long precompiling the package took.
	BuildTime time.Duration

	// Timeout bounds one workload in one worker.
	Timeout time.Duration
	// LoadTimeout bounds loading a package or a script. With 0 it follows from Timeout.
	LoadTimeout time.Duration
	// Grace is the time that a workload gets to clean up after a cancellation.
	Grace time.Duration
	// Cancelled is closed when the whole run is. Every worker's grace starts
	// then, busy or not, so that they do not add up. It may be nil.
	Cancelled <-chan struct{}
	// Warn receives what a user should know about a worker's end. It may be nil.
	Warn func(string)
}

// TimeToLoad bounds loading a package or a script, which may have to precompile dependencies.
func (s Site) TimeToLoad() time.Duration {
	return cmp.Or(s.LoadTimeout, max(5*s.Timeout, 2*time.Minute))
}

// alignment starts every function on a cache line, so that code which only
// moved between two builds runs at the same speed in both.
const alignment = "-align-all-functions=6"

func (s Site) flags() []string {
	return slices.Concat(s.Flags, []string{"--project=" + s.Env.Project, "--threads=" + strconv.Itoa(s.Threads)})
}

func (s Site) environment() []string {
	threads := strconv.Itoa(s.Threads)
	// An empty entry stands for Julia's bundled depots.
	depots := cmp.Or(os.Getenv("JULIA_DEPOT_PATH"), defaultDepots())
	// LLVM refuses an option that is given twice.
	llvm := os.Getenv("JULIA_LLVM_ARGS")
	if !strings.Contains(llvm, "-align-all-functions") {
		llvm = strings.TrimSpace(llvm + " " + alignment)
	}
	julia := s.Env.Julia
	julia.Scratch = s.Scratch
	return julia.environment(false,
		"JULIA_DEPOT_PATH="+pathList(s.Env.Depot, depots),
		"JULIA_LOAD_PATH="+pathList("@", "@stdlib"),
		"JULIA_LLVM_ARGS="+llvm,
		"JULIA_NUM_THREADS="+threads, "OPENBLAS_NUM_THREADS="+threads,
		"OMP_NUM_THREADS="+threads, "MKL_NUM_THREADS="+threads)
}

func defaultDepots() string {
	home, _ := os.UserHomeDir()
	return pathList(home+string(os.PathSeparator)+".julia", "")
}

// SeveralThreads is the number with which work that runs tasks is also measured.
func SeveralThreads() int { return min(max(Cores(), 2), 4) }
