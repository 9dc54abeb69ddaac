package main

import (
	"embed"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"

	"github.com/justpg/justpg/internal/pgserver"
)

//go:embed pgbench/*.sql
var pgbenchScripts embed.FS

var pgbenchRate = regexp.MustCompile(`tps = ([\d.]+)`)

// pgbench is a side that runs pgbench/<script>.sql from 16 clients, with :keys set to keys.
// It cannot warm its connections up, so it runs for three times -duration.
func (e *env) pgbench(name, script string, keys int) side {
	url := e.database()
	return side{name, func() (float64, error) {
		cmd := exec.CommandContext(e.ctx, must(pgserver.Binary("pgbench")), "--no-vacuum", "--protocol=prepared", "--client=16", "--jobs=2",
			fmt.Sprintf("--time=%.0f", max(1, 3*e.duration.Seconds())), fmt.Sprintf("--define=keys=%d", keys), "--file=-", url)
		cmd.Stdin = must(pgbenchScripts.Open("pgbench/" + script + ".sql"))
		output, err := cmd.CombinedOutput()
		if err != nil {
			return 0, fmt.Errorf("%w\n%s", err, output)
		}
		return strconv.ParseFloat(string(pgbenchRate.FindSubmatch(output)[1]), 64)
	}}
}
