// Package directio reads and writes sockets without telling Go's scheduler.
//
// Go takes every system call for one that may block, and wakes a thread to watch it. In a server that
// falls idle thousands of times a second, that thread never rests, and takes the core that PostgreSQL
// was about to run on. A socket's calls never block, so they need no watching.
package directio
