package provider

import "os/exec"

// startGroup starts cmd. Only cmd itself is ended, by its context.
func startGroup(cmd *exec.Cmd) (end func(), err error) { return nil, cmd.Start() }
