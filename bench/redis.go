package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"

	"github.com/justpg/justpg/internal/resp"
)

var _ = register(
	row{
		name: "redis-cache", about: "redis-benchmark, 50 clients, on the cache database", unit: perSecond,
		targets: []target{{"justpg GET", "Redis GET", 0.5}, {"justpg SET", "Redis SET", 0.4}},
		setup:   func(e *env) []side { return e.redisBenchmarks(new(0), e.redis(), 1, "SET", "GET") },
	},
	row{
		name: "redis-pipelined", about: "redis-benchmark, 50 clients with pipelines of 16, on the cache database", unit: perSecond,
		setup: func(e *env) []side { return e.redisBenchmarks(new(0), e.redis(), 16, "SET", "GET") },
	},
	row{
		name: "redis-durable", about: "redis-benchmark, 50 clients, on a durable database; Redis at appendfsync always", unit: perSecond,
		setup: func(e *env) []side {
			peer := e.redis("--appendonly", "yes", "--appendfsync", "always")
			return e.redisBenchmarks(nil, peer, 1, "SET", "GET", "INCR", "LPUSH", "HSET", "ZADD")
		},
	},
)

// serveRedis is what "justpg serve --redis" runs. It returns the address.
func (e *env) serveRedis(cacheDB *int) string {
	db, listener := e.justpg(), must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(e.ctx)
	served := make(chan error, 1)
	go func() { served <- resp.Serve(ctx, db, listener, resp.Config{CacheDB: cacheDB}) }()
	e.onClose(func() {
		stop()
		if err := <-served; err != nil {
			fmt.Fprintln(os.Stderr, "bench: serving Redis clients:", err)
		}
	})
	return listener.Addr().String()
}

// redisBenchmarks runs each test on justpg and on peer, over 100,000 keys of 100 bytes that both already hold.
func (e *env) redisBenchmarks(cacheDB *int, peer string, pipeline int, tests ...string) (sides []side) {
	keys := e.scaled(100_000)
	servers := [][2]string{{"justpg", e.serveRedis(cacheDB)}, {"Redis", peer}}
	for _, server := range servers {
		pipe := e.goRedis(server[1], 1).Pipeline()
		for i := range keys {
			if pipe.Set(e.ctx, fmt.Sprintf("key:%012d", i), cacheValue, 0); pipe.Len() == 1000 || i == keys-1 {
				must(pipe.Exec(e.ctx))
			}
		}
	}
	for _, test := range tests {
		for _, server := range servers {
			// redis-benchmark runs for a count, so each run's rate sets the length of the next.
			rate := 0.0
			sides = append(sides, side{server[0] + " " + test, func() (_ float64, err error) {
				if rate == 0 {
					if rate, err = e.redisBenchmark(server[1], test, keys, pipeline, 2000*pipeline); err != nil {
						return 0, err
					}
				}
				rate, err = e.redisBenchmark(server[1], test, keys, pipeline, int(rate*e.duration.Seconds()))
				return rate, err
			}})
		}
	}
	return sides
}

var redisBenchmarkRate = regexp.MustCompile(`(?m)^"[A-Z]+","([\d.]+)"`)

func (e *env) redisBenchmark(address, test string, keys, pipeline, requests int) (float64, error) {
	host, port, _ := net.SplitHostPort(address)
	output, err := exec.CommandContext(e.ctx, "redis-benchmark", "-h", host, "-p", port, "-c", "50", "-d", "100", "--csv",
		"-t", test, "-r", strconv.Itoa(keys), "-P", strconv.Itoa(pipeline), "-n", strconv.Itoa(max(requests, 50*pipeline))).CombinedOutput()
	match := redisBenchmarkRate.FindSubmatch(output)
	if err != nil {
		return 0, fmt.Errorf("redis-benchmark: %w\n%s", err, output)
	} else if match == nil {
		return 0, fmt.Errorf("redis-benchmark printed no rate:\n%s", output)
	}
	return strconv.ParseFloat(string(match[1]), 64)
}
