package report

// Metric names a measured quantity.
type Metric string

// The built-in metrics. All but the last three are for one evaluation.
const (
	MetricTime           Metric = "time"
	MetricBytes          Metric = "bytes"
	MetricAllocations    Metric = "allocations"
	MetricGCTime         Metric = "gc_time"
	MetricCompileTime    Metric = "compile_time"
	MetricLoadTime       Metric = "load_time"
	MetricFirstCallTime  Metric = "first_call_time"
	MetricPrecompileTime Metric = "precompile_time"
)

// Metrics lists the built-in metrics in the order in which reports show them.
var Metrics = []Metric{
	MetricTime, MetricBytes, MetricAllocations, MetricGCTime,
	MetricCompileTime, MetricLoadTime, MetricFirstCallTime, MetricPrecompileTime,
}

// The units of the built-in metrics.
const (
	UnitNanoseconds = "ns"
	UnitBytes       = "B"
	UnitCount       = "count"
)

// CustomMetric describes a metric that is not built in.
type CustomMetric struct {
	Unit           string `json:"unit"`
	HigherIsBetter bool   `json:"higher_is_better,omitempty"`
}

// Unit is the unit of a built-in metric's values.
func (m Metric) Unit() string {
	switch m {
	case MetricBytes:
		return UnitBytes
	case MetricAllocations:
		return UnitCount
	default:
		return UnitNanoseconds
	}
}

// Unit is the unit of the workload's values for a metric.
func (w *Workload) Unit(m Metric) string {
	if custom, ok := w.Custom[m]; ok {
		return custom.Unit
	}
	return m.Unit()
}
