// Run by TestNodeClients, which sets REDIS_URL.
import assert from "node:assert/strict";
import { once } from "node:events";
import test from "node:test";

import { RedisStore } from "connect-redis";
import express from "express";
import session from "express-session";
import Redis from "ioredis";
import { createClient } from "redis";

const url = process.env.REDIS_URL;
assert.ok(url, "REDIS_URL is not set");

function ioredis(t, options) {
  const client = new Redis(url, options);
  t.after(() => client.disconnect());
  return client;
}

test("ioredis: values, pipelines and transactions", async (t) => {
  const redis = ioredis(t, { enableAutoPipelining: true, connectionName: "node" });
  const bytes = Buffer.from([...Array(256).keys()]);
  assert.equal(await redis.set("bytes", bytes, "EX", 100), "OK");
  assert.deepEqual(await redis.getBuffer("bytes"), bytes);

  const counts = await Promise.all(Array.from({ length: 200 }, () => redis.incr("count")));
  assert.deepEqual(counts, Array.from({ length: 200 }, (_, i) => i + 1));

  const [set, wrong, all] = await redis.multi().hset("user", { name: "a" }).incr("user").hgetall("user").exec();
  assert.deepEqual([set, all], [[null, 1], [null, { name: "a" }]]);
  assert.match(wrong[0].message, /^WRONGTYPE/);

  assert.deepEqual((await redis.scanStream({ count: 1 }).toArray()).flat(), ["bytes", "count", "user"]);
});

test("ioredis: pub/sub and blocking pops", async (t) => {
  const [redis, listener, worker] = [ioredis(t), ioredis(t), ioredis(t)];
  await listener.psubscribe("news.*");
  const heard = once(listener, "pmessage");
  assert.equal(await redis.publish("news.local", "hello"), 1);
  assert.deepEqual(await heard, ["news.*", "news.local", "hello"]);

  const popped = worker.brpop("work", 0);
  await redis.lpush("work", "job");
  assert.deepEqual(await popped, ["work", "job"]);
});

test("express-session with connect-redis", async (t) => {
  const client = await createClient({ url }).connect();
  t.after(() => client.destroy());
  const store = new RedisStore({ client });
  const app = express();
  app.use(session({ store, secret: "for this test", resave: false, saveUninitialized: false, cookie: { maxAge: 600_000 } }));
  app.get("/visit", (req, res) => res.json((req.session.visits = (req.session.visits ?? 0) + 1)));
  app.get("/peek", (req, res) => res.json(req.session.visits ?? 0));
  app.get("/logout", (req, res) => req.session.destroy(() => res.json("out")));
  const server = app.listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");

  let cookie = "";
  async function get(path) {
    const response = await fetch(`http://127.0.0.1:${server.address().port}${path}`, { headers: { cookie } });
    cookie = response.headers.get("set-cookie")?.split(";")[0] ?? cookie;
    return response.json();
  }

  assert.deepEqual([await get("/visit"), await get("/visit"), await get("/peek")], [1, 2, 2]);
  const [id] = await store.ids();
  const ttl = await client.ttl(`sess:${id}`);
  assert.ok(ttl > 0 && ttl <= 600, `the ttl is ${ttl}`);
  assert.deepEqual((await store.all()).map((s) => s.visits), [2]);
  assert.deepEqual([await get("/logout"), await get("/peek"), await store.length()], ["out", 0, 0]);
});
