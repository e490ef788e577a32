// A scripted OpenID provider on loopback. It signs with Node's own crypto, which shares nothing with the server's.
import { constants, createHmac, generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";

export const AUDIENCE = "witmoot-test";

const rsa = ["rsa", { modulusLength: 2048 }];
const algorithms = {
  RS256: { pair: rsa, hash: "sha256" },
  PS256: { pair: rsa, hash: "sha256", how: { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 } },
  ES256: { pair: ["ec", { namedCurve: "P-256" }], hash: "sha256", how: { dsaEncoding: "ieee-p1363" } },
  ES384: { pair: ["ec", { namedCurve: "P-384" }], hash: "sha384", how: { dsaEncoding: "ieee-p1363" } },
  EdDSA: { pair: ["ed25519"], hash: null },
};
export const ALGORITHMS = Object.keys(algorithms);

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

export function newKey(kid, alg = "ES256") {
  const { pair, hash, how } = algorithms[alg];
  const { publicKey, privateKey } = generateKeyPairSync(...pair);
  const jwk = { ...publicKey.export({ format: "jwk" }), kid, alg, use: "sig" };
  return { kid, alg, jwk, sign: (text) => sign(hash, Buffer.from(text), { key: privateKey, ...how }) };
}

export function sharedKey(kid, secret) {
  const jwk = { kty: "oct", k: Buffer.from(secret).toString("base64url"), kid };
  return { kid, alg: "HS256", jwk, sign: (text) => createHmac("sha256", secret).update(text).digest() };
}

export class Issuer {
  keys = [newKey("first")];
  keyFetches = 0;
  isDown = false;
  /** Overrides what discovery says. */
  discovery = {};
  /** The forms that were posted for tokens. */
  grants = [];

  static async start(home) {
    const issuer = new Issuer();
    const server = createServer(async (request, response) => {
      const answer = !issuer.isDown && issuer.#answer(request.url, await readText(request));
      response.writeHead(issuer.isDown ? 503 : answer ? 200 : 404, { "content-type": "application/json" });
      response.end(JSON.stringify(answer || {}));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    home.atEnd(() => server.close().closeAllConnections());
    issuer.url = `http://127.0.0.1:${server.address().port}/realms/team`;
    return issuer;
  }

  get settings() {
    return `[oidc]\nissuer = "${this.url}"\naudience = "${AUDIENCE}"\n`;
  }

  /** A claim that is `undefined` is left out. */
  mint(claims = {}, key = this.keys[0]) {
    const usual = { iss: this.url, aud: AUDIENCE, sub: "ada", exp: Math.floor(Date.now() / 1000) + 3600 };
    const signed = `${encode({ alg: key.alg, kid: key.kid, typ: "at+jwt" })}.${encode({ ...usual, ...claims })}`;
    return `${signed}.${key.sign(signed).toString("base64url")}`;
  }

  #answer(path, body) {
    if (path === "/realms/team/.well-known/openid-configuration") {
      return {
        issuer: this.url,
        jwks_uri: `${this.url}/keys`,
        authorization_endpoint: `${this.url}/authorize`,
        token_endpoint: `${this.url}/token`,
        response_types_supported: ["code"],
        subject_types_supported: ["public"],
        id_token_signing_alg_values_supported: ALGORITHMS,
        ...this.discovery,
      };
    } else if (path === "/realms/team/keys") {
      this.keyFetches++;
      return { keys: this.keys.map(({ jwk }) => jwk) };
    } else if (path === "/realms/team/token") {
      this.grants.push(Object.fromEntries(new URLSearchParams(body)));
      return { access_token: this.mint({ sub: "robot" }), token_type: "Bearer", expires_in: 3600 };
    }
  }
}
