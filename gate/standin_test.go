package gate_test

import "github.com/perfgate-jl/perfgate/gate/testkit"

// The depot path is a part of cache keys, so it must not change while tests run. NeedPackage reports any error.
func init() { _, _ = testkit.OfferStandIn() }
