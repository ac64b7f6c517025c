package diagnose

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// symbol is one of the frames at an address.
type symbol struct {
	report.Frame
	native bool
	// offset is that of a frame in the system image, which the worker does not name.
	offset uint64
	// opens marks the frame below which all is the timed operation.
	opens bool
	// closes marks a frame whose callees are all the collector or the compiler.
	closes bool
}

// UnmarshalJSON reads a frame of the look-up verb.
func (s *symbol) UnmarshalJSON(data []byte) error {
	return decodeTuple(data, &s.Function, &s.File, &s.Line, &s.native, &s.offset)
}

const collectorName = "garbage collector"

var (
	// timedCall names the function that each kind of workload times.
	timedCall  = regexp.MustCompile(`^(timed_operations|run_item|##core#\d+)$`)
	collecting = regexp.MustCompile(`^i?jl_gc_collect$`)
	allocating = regexp.MustCompile(`^i?jl_(gc_|alloc_|new_array|new_struct|array_grow|genericmemory_copy$|array_copy$)`)
	dispatched = regexp.MustCompile(`^i?jl_(apply_generic|invoke$|lookup_generic|box_|f__apply|f_getfield|get_nth_field|subtype|isa$)`)
	compiling  = regexp.MustCompile(`^(i?jl_(compile_|type_infer|generate_fptr|expand|lower|fl_lower)|typeinf_ext_toplevel$)`)
	compiler   = regexp.MustCompile(`^lib(julia-codegen|LLVM)`)
	// installed finds a library's name and file in the path of a depot or of Julia itself.
	installed = regexp.MustCompile(`^.*/(?:packages/([^/]+)/[^/]+|stdlib/v[\d.]+/([^/]+)|(PerfgateWorker))/(.+)$`)
)

// classify completes a symbol as the worker named it.
func (s *symbol) classify(env worker.Env) {
	if s.offset > 0 {
		s.Function = openSystemImage(s.File).function(s.offset)
		s.File, s.native = "Base", s.Function == ""
	} else if at := env.Locate(s.File, max(s.Line, 0)); at != nil && !s.native {
		s.Location, s.Own = *at, true
	} else if found := installed.FindStringSubmatch(filepath.ToSlash(s.File)); found != nil && !s.native {
		s.File = found[1] + found[2] + found[3] + "/" + found[4]
	} else if s.File = filepath.ToSlash(s.File); s.native || path.IsAbs(s.File) {
		s.File = path.Base(s.File)
	} else {
		s.File = strings.TrimPrefix(s.File, "./")
	}
	s.Line = max(s.Line, 0)
	s.opens = timedCall.MatchString(s.Function) && (!s.Own || s.Function[0] == '#')
	switch {
	case s.Own:
	case compiling.MatchString(s.Function) || s.native && compiler.MatchString(s.File):
		s.Frame, s.closes = report.Frame{Function: "compiler", Activity: report.ActivityCompile}, true
	case !s.native:
	case collecting.MatchString(s.Function):
		s.Frame, s.closes = report.Frame{Function: collectorName, Activity: report.ActivityGC}, true
	case allocating.MatchString(s.Function):
		s.Frame = report.Frame{Function: "allocator", Activity: report.ActivityGC}
	case dispatched.MatchString(s.Function):
		s.Frame = report.Frame{Function: "run-time dispatch", Activity: report.ActivityDispatch}
	default:
		s.Function, s.Line = cmp.Or(s.Function, s.File), 0
	}
}

// resolve learns the symbols of the traces. Looking up is slow, so it goes
// down from the root and never enters the collector or the compiler.
func (p *Profiler) resolve(ctx context.Context, traces []trace) error {
	pending := make([][]uint64, len(traces))
	for i := range traces {
		pending[i] = traces[i].addresses
	}
	for {
		var unknown []uint64
		request, asked := worker.Request{"look-up"}, map[uint64]bool{}
		for i := range pending {
			if pending[i] = p.unresolved(pending[i]); len(pending[i]) > 0 && !asked[pending[i][0]] {
				address := pending[i][0]
				asked[address], unknown = true, append(unknown, address)
				request = append(request, strconv.FormatUint(address, 10))
			}
		}
		if unknown == nil {
			return nil
		}
		var reply struct{ Frames [][]symbol }
		if err := p.call(ctx, request, &reply); err != nil {
			return err
		}
		if len(reply.Frames) != len(unknown) {
			return errors.New("the worker did not name every address")
		}
		for i, address := range unknown {
			p.symbols[address] = nil
			for j := len(reply.Frames[i]) - 1; j >= 0; j-- {
				s := reply.Frames[i][j]
				s.classify(p.session.Site.Env)
				p.symbols[address] = append(p.symbols[address], s)
			}
		}
	}
}

// unresolved drops the leading addresses that are known, and all that need not be.
func (p *Profiler) unresolved(addresses []uint64) []uint64 {
	for i, address := range addresses {
		symbols, known := p.symbols[address]
		if !known {
			return addresses[i:]
		}
		for _, s := range symbols {
			if s.closes {
				return nil
			}
		}
	}
	return nil
}

// timedFrames is the part of a resolved trace that lies in the timed
// operation: its Julia frames, then one for whatever native code they called.
// It is false for a sample of set-up, of checking or of an idle thread.
func (p *Profiler) timedFrames(t trace) (frames []report.Frame, timed bool) {
	var leaf *symbol
	serving, own := false, false
walk:
	for _, address := range t.addresses {
		symbols := p.symbols[address]
		for i := range symbols {
			switch s := &symbols[i]; {
			case s.closes:
				leaf = s
				break walk
			case s.native && s.offset > 0:
			case s.native:
				if leaf == nil || leaf.Activity == "" && s.Activity != "" {
					leaf = s
				}
			case s.opens && !timed:
				frames, leaf, timed = frames[:0], nil, true
			default:
				frames, leaf = append(frames, s.Frame), nil
				serving, own = serving || strings.HasPrefix(s.File, "PerfgateWorker/"), own || s.Own
			}
		}
	}
	// An allocation always ends in the allocator, which says nothing.
	if leaf != nil && (!t.allocation || leaf.closes) {
		frames = append(frames, leaf.Frame)
	}
	// A task that the user's code spawned has a stack of its own.
	return frames, timed || own && !serving
}
