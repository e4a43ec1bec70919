// Signing in through a real OpenID provider, at a Hearth behind a proxy.
/* global fetch, URL */
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { after, afterEach, before, describe, it } from "node:test";
import { request } from "playwright-core";
import { hearth, startBrowser, startServer } from "./harness.js";
import { claimsOf, client, newKey, signed, startProvider } from "./provider.js";
import { assertAccessible, button, field, sees } from "./visitor.js";

describe("OpenID Connect", () => {
  const folder = mkdtempSync(`${tmpdir()}/hearth-test-`);
  const password = "a long enough password";
  let server, browser, provider, url;
  const proxy = createServer((outer) => {
    const inner = connect(new URL(server.url).port, "127.0.0.1");
    outer.pipe(inner).pipe(outer);
    inner.on("error", () => outer.destroy());
    outer.on("error", () => inner.destroy());
  });

  /** Another Hearth, on other ports, takes over the record. */
  async function takeOver() {
    await server?.stop();
    const options = ["--data-dir", `${folder}/data`, "--config", `${folder}/hearth.toml`];
    server = await startServer(["serve", ...options], /admin\.token/);
  }

  async function open(test, address = "") {
    const context = await browser.newContext();
    context.setDefaultTimeout(15_000);
    test.after(() => context.close());
    const page = await context.newPage();
    await page.goto(url + address);
    return page;
  }

  const begin = (page) => button(page, "Sign in with Northside").click();
  async function finish(page, who) {
    await field(page, "Who").fill(who);
    await button(page, "Go on").click();
  }
  async function signIn(test, who, address) {
    const page = await open(test, address);
    await begin(page);
    await finish(page, who);
    return page;
  }
  const isIn = (page, name) => sees(page.locator(".account"), name);
  const listed = async (subject) =>
    (await server.call("ListTokens")).tokens.find((token) => token.subject === subject);
  const post = (path, form, headers) =>
    fetch(url + path, {
      method: "POST",
      headers: { "X-Hearth-Request": "1", ...headers },
      body: JSON.stringify(form),
    });

  const newAttempt = async () => (await post("session/openid", {})).json();
  const refusal = async (form) =>
    (await (await post("session/openid/finish", form)).json()).message;
  /** A good code, got without a browser. */
  async function proofOf(who, { url: address, attempt }) {
    const visitor = await request.newContext({ baseURL: provider.issuer, maxRedirects: 0 });
    while (!address.startsWith(url)) {
      const params = address.includes("/interaction/") ? { who } : undefined;
      address = (await visitor.get(address, { params })).headers().location;
    }
    await visitor.dispose();
    return { ...Object.fromEntries(new URL(address).searchParams), attempt };
  }
  const refusalOf = async (who) => refusal(await proofOf(who, await newAttempt()));

  before(async () => {
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    url = `http://127.0.0.1:${proxy.address().port}/`;
    [browser, provider] = await Promise.all([startBrowser(), startProvider(url)]);
    writeFileSync(
      `${folder}/hearth.toml`,
      `dashboard_url = "${url}"
       [openid]
       issuer = "${provider.issuer}"
       client_id = "${client.client_id}"
       client_secret = "${client.client_secret}"
       label = "Northside"
       claims = ["roles", "realm.groups"]
       [openid.grants]
       it = { when = "it", role = "administrator" }
       north = { when = ["north-desk", "nights"], role = "coordinator", teams = ["north"] }
       audit = { when = "audit", role = "viewer", all_teams = true }`,
    );
    provider.isDown = true;
    await takeOver();
    for (const team of ["North", "South"]) {
      const resident = { id: team, team, displayName: `In the ${team}`, timezone: "UTC" };
      await server.call("CreateResident", { resident });
    }
    await server.call("CreateToken", { token: { name: "local", role: "ROLE_ADMINISTRATOR" } });
    await server.call("SetPassword", { name: "local", password });
  });
  afterEach(() => Object.assign(provider, { alter: (token) => token, moreKeys: [] }));
  after(async () => {
    await Promise.all([server?.stop(), browser?.close()]);
    provider?.stop();
    proxy.close();
    rmSync(folder, { recursive: true });
  });

  it("starts, and takes passwords, while the provider is down", async (test) => {
    const page = await open(test);
    await begin(page);
    await sees(page, "The OpenID provider cannot be used");
    await assertAccessible(page);
    await field(page, "Name").fill("local");
    await field(page, "Password").fill(password);
    await button(page, "Sign in").click();
    await isIn(page, "local");
    provider.isDown = false;
  });

  it("gives the role and teams of the claims, and nothing by default", async (test) => {
    provider.people.c = { name: "Carer", roles: "audit", realm: { groups: ["x", "nights"] } };
    const page = await signIn(test, "c", "#/residents/North");
    await sees(page.locator("h1"), "In the North");
    assert.equal(page.url(), `${url}#/residents/North`);
    const { name, role, teams, allTeams } = await listed("c");
    assert.deepEqual(
      [name, role, teams, allTeams],
      ["Carer (SSO)", "ROLE_COORDINATOR", ["North"], false],
    );
    const assignees = async (resident) => (await server.call("ListAssignees", { resident })).names;
    assert.ok((await assignees("North")).includes(name));
    assert.ok(!(await assignees("South")).includes(name));
    const audit = await hearth("privacy", "audit", "--caller", name, ...server.flags);
    assert.match(audit.stdout, /GetResident.*SignIn.*role: \(none\) → coordinator/s);
    await assert.rejects(server.call("SetPassword", { name, password }), /provider alone/);

    provider.people.stranger = { name: "Stranger", roles: ["administrator", "IT"] };
    assert.match(await refusalOf("stranger"), /no role in Hearth/);
    assert.equal(await listed("stranger"), undefined);
    provider.people.c = { name: "Carer" };
    assert.match(await refusalOf("c"), /no role in Hearth/);
    await sees(page, "Hearth has signed you out");
    assert.ok(!(await assignees("North")).includes(name));
  });

  it("knows people by their subject, and lets an administrator cut one off", async (test) => {
    provider.people.a = provider.people.b = { name: "admin", roles: ["audit"] };
    await refusalOf("a");
    assert.equal((await listed("a")).name, "admin (SSO)");
    const page = await signIn(test, "b");
    await isIn(page, "admin 2 (SSO)");
    await hearth("tokens", "revoke", "admin 2 (SSO)", ...server.flags);
    await sees(page, "Hearth has signed you out");
    provider.people.b = { name: "Renamed", roles: ["it"] };
    assert.match(await refusalOf("b"), /an administrator has ended your access/);
    await hearth("tokens", "readmit", "admin 2 (SSO)", ...server.flags);
    assert.equal(await refusalOf("b"), undefined);
    assert.equal((await listed("b")).name, "admin 2 (SSO)");
  });

  it("refuses every wrong ID token, and follows the provider's keys", async (test) => {
    provider.people.w = { name: "Tester", roles: ["it"] };
    let earlier;
    provider.alter = (token) => (earlier = token);
    assert.equal(await refusalOf("w"), undefined);

    const { key } = provider;
    const [other, short, curve] = [newKey("other"), newKey("short", 1024), newKey("curve", 0)];
    provider.moreKeys = [short.jwk, curve.jwk];
    const now = Math.floor(Date.now() / 1000);
    const claiming = (changes) => (token) => signed({ ...claimsOf(token), ...changes }, key);
    const by = (signer, header) => (token) => signed(claimsOf(token), signer, header);
    const publicKey = key.publicKey.export({ type: "spki", format: "pem" });
    for (const [fault, alter] of [
      ["its signature is wrong", by(other, { kid: key.kid })],
      [
        "its signature is wrong",
        (token) => claiming({ sub: "a" })(token).replace(/[^.]*$/, token.split(".")[2]),
      ],
      ["its key is not one of", by(other)],
      ["its key is not one of", by(curve, { alg: "ES256", kid: key.kid })],
      ["too short", by(short)],
      [/not signed|its algorithm/, by(key, { alg: "none" })],
      ["its algorithm", by(publicKey, { alg: "HS256", kid: key.kid })],
      ["its algorithm", by(client.client_secret, { alg: "HS256" })],
      ["an extension", by(key, { crit: ["x"], x: 1 })],
      ["its issuer", claiming({ iss: `${provider.issuer}/` })],
      ["its audience", claiming({ aud: "another" })],
      ["its audience", claiming({ aud: ["hearth", "another"], azp: "another" })],
      ["its nonce", claiming({ nonce: undefined })],
      ["its nonce", () => earlier],
      ["it has expired", claiming({ exp: now - 300 })],
      ["it has expired", claiming({ exp: undefined })],
      ["not valid yet", claiming({ nbf: now + 600 })],
      ["about nobody", claiming({ sub: "" })],
    ]) {
      provider.alter = alter;
      assert.match(await refusalOf("w"), new RegExp(fault));
    }
    provider.alter = () => earlier;
    const page = await signIn(test, "unknown there");
    await sees(page, "did not sign you in");
    await begin(page);
    await finish(page, "w");
    await sees(page, "ID token is refused");
    assert.deepEqual(await page.context().cookies(url), []);

    provider.moreKeys.push(other.jwk);
    for (const alter of [by(other), by(other, { alg: "PS256" }), by(curve, { alg: "ES256" })]) {
      provider.alter = alter;
      assert.equal(await refusalOf("w"), undefined);
    }
  });

  it("finishes after a takeover, once, and only in the tab that began", async (test) => {
    provider.people.t = { name: "Traveller", roles: ["it"] };
    const page = await open(test);
    await begin(page);
    await field(page, "Who").waitFor();
    await takeOver();
    const sent = page.waitForRequest("**/openid/finish");
    await finish(page, "t");
    const proof = (await sent).postDataJSON();
    await isIn(page, "Traveller (SSO)");

    const [mine, theirs] = [await newAttempt(), await newAttempt()];
    const stolen = { ...(await proofOf("t", mine)), code: (await proofOf("t", theirs)).code };
    assert.match(await refusal(stolen), /refused the code/);
    assert.equal(await refusal(await proofOf("t", mine)), undefined);
    await takeOver();
    await page.reload();
    await isIn(page, "Traveller (SSO)");
    assert.match(await refusal(await proofOf("t", mine)), /been used/);
    assert.match(await refusal(proof), /refused the code/);
    await page.goto(`${url}?code=${proof.code}&state=${proof.state}`);
    await sees(page, "not begun in this tab");
  });

  it("is no way round a second factor that is required", async () => {
    provider.people.one = { name: "One", roles: ["it"], amr: ["pwd"] };
    provider.people.two = { name: "Two", roles: ["it"], amr: ["pwd", "otp"] };
    const sessionOf = async (who) => {
      const answer = await post("session/openid/finish", await proofOf(who, await newAttempt()));
      const headers = { Cookie: answer.headers.get("Set-Cookie").split(";")[0] };
      return async () => (await post("api/v1/ListAlerts", {}, headers)).status;
    };
    const [one, two] = [await sessionOf("one"), await sessionOf("two")];
    assert.equal(await one(), 200);
    await hearth("second-factor", "require", "yes", ...server.flags);
    assert.deepEqual([await one(), await two()], [401, 200]);
    assert.match(await refusalOf("one"), /did not say that it checked one/);

    // Nor does anyone stay signed in by a provider that the config no longer names.
    writeFileSync(`${folder}/hearth.toml`, "");
    await takeOver();
    assert.equal(await two(), 401);
  });
});
