# From the repository's root: docker build -f deploy/Dockerfile -t witmoot .

FROM rust:1.95-bookworm AS build
# The build makes the console with Node, and this Debian's own is too old.
COPY --from=node:22-bookworm-slim /usr/local /opt/node
ENV PATH=/opt/node/bin:$PATH
WORKDIR /src
COPY .ci/setup .ci/setup
RUN sh .ci/setup build
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --release --locked --bin witmoot && cp target/release/witmoot /witmoot

FROM debian:bookworm-slim
# git is for the board, and curl for the health check. A new volume takes its owner and mode from these folders.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 witmoot \
    && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /var/lib/witmoot --shell /usr/sbin/nologin witmoot \
    && install -d -o witmoot -g witmoot -m 700 /var/lib/witmoot /var/cache/witmoot
COPY --from=build /witmoot /usr/local/bin/witmoot
COPY LICENSE /usr/share/doc/witmoot/LICENSE

USER 10001:10001
# Beyond loopback, the server starts only once there is a token.
ENV WITMOOT_HOME=/var/lib/witmoot \
    WITMOOT_CACHE_DIR=/var/cache/witmoot \
    WITMOOT_SERVER_LISTEN=0.0.0.0:1731
VOLUME ["/var/lib/witmoot", "/var/cache/witmoot"]
EXPOSE 1731
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["curl", "-fsS", "http://127.0.0.1:1731/health"]
ENTRYPOINT ["witmoot"]
CMD ["serve"]
