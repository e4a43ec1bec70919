// A real OpenID provider on loopback, whose people are simulated.
/* global Buffer, URL */
import { constants, createHmac, generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

export const client = { client_id: "hearth", client_secret: "a secret: with + and % in it" };

export function newKey(kid, bits = 2048) {
  const shape = bits ? ["rsa", { modulusLength: bits }] : ["ec", { namedCurve: "P-256" }];
  const { privateKey, publicKey } = generateKeyPairSync(...shape);
  return { kid, privateKey, publicKey, jwk: { ...publicKey.export({ format: "jwk" }), kid } };
}

const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
export const claimsOf = (token) => JSON.parse(Buffer.from(token.split(".")[1], "base64url"));

/** An ID token. For HS256, `key` is the shared secret. */
export function signed(claims, key, header = {}) {
  const { alg } = (header = { alg: "RS256", kid: key.kid, ...header });
  const text = `${encode(header)}.${encode(claims)}`;
  const pss = alg === "PS256" && { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 };
  const signature =
    alg === "none"
      ? ""
      : alg === "HS256"
        ? createHmac("sha256", key).update(text).digest()
        : sign("sha256", Buffer.from(text), {
            key: key.privateKey,
            dsaEncoding: "ieee-p1363",
            ...pss,
          });
  return `${text}.${signature.toString("base64url")}`;
}

/** Set `people[sub]` to their claims, `alter` to change ID tokens, and `moreKeys` to publish those. */
export async function startProvider(redirectUri) {
  const server = createServer().listen(0, "localhost");
  await once(server, "listening");
  // Another site than Hearth's, so that the browser's rules for cookies apply.
  const issuer = `http://localhost:${server.address().port}`;
  const key = newKey("first");
  const self = { issuer, key, people: {}, moreKeys: [], alter: (token) => token, isDown: false };
  const provider = new Provider(issuer, {
    clients: [{ ...client, redirect_uris: [redirectUri] }],
    jwks: { keys: [{ ...key.privateKey.export({ format: "jwk" }), kid: key.kid }] },
    cookies: { keys: ["for tests"] },
    claims: { openid: ["sub", "amr"], profile: ["name", "roles", "realm"] },
    conformIdTokenClaims: false,
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...self.people[sub] }) }),
  });
  provider.use(async (context, next) => {
    await next();
    const { body } = context;
    if (body?.id_token) body.id_token = self.alter(body.id_token);
    if (context.path === "/jwks") context.body = { keys: [...body.keys, ...self.moreKeys] };
  });
  const serve = provider.callback();
  server.on("request", async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer);
    if (self.isDown) return request.socket.destroy();
    if (!pathname.startsWith("/interaction/")) return serve(request, response);
    const accountId = searchParams.get("who");
    if (!accountId) {
      response.setHeader("Content-Type", "text/html");
      return response.end("<form><label>Who <input name=who></label><button>Go on</button></form>");
    }
    const person = self.people[accountId];
    if (!person) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope("openid profile");
    await provider.interactionFinished(request, response, {
      login: { accountId, amr: person.amr },
      consent: { grantId: await grant.save() },
    });
  });
  self.stop = () => {
    server.close();
    server.closeAllConnections();
  };
  return self;
}
