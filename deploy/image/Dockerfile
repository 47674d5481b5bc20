# Build from the top of the checkout: docker build -f deploy/image/Dockerfile -t parlor:0.1.0 .
# It needs Rust, a C compiler and Python 3.
ARG BUILDER=docker.io/library/rust:1.95-bookworm
# It needs libgcc, and a glibc as new as the builder's. Games are loaded at run time, so a static
# binary would not do.
ARG BASE=gcr.io/distroless/cc-debian12

FROM ${BUILDER} AS build
WORKDIR /src
COPY . .
RUN cargo build --profile dist --locked --package parlor-engine --package parlor-cli \
    && mkdir -p /out/bin /out/data \
    && strip -o /out/bin/parlor-engine target/dist/parlor-engine \
    && strip -o /out/bin/parlor target/dist/parlor \
    && python3 deploy/notices.py >THIRD-PARTY-NOTICES

FROM ${BASE}
# The bundled games are inside parlor-engine.
COPY --from=build /out/bin/ /usr/local/bin/
COPY --from=build /src/LICENSE-APACHE /src/LICENSE-MIT /src/THIRD-PARTY-NOTICES /usr/share/doc/parlor/
COPY --from=build --chown=65532:65532 /out/data /var/lib/parlor
# XDG_DATA_HOME puts the default store, and the client's files, in /var/lib/parlor.
ENV XDG_DATA_HOME=/var/lib PARLOR_LISTEN=0.0.0.0:50051 PARLOR_OPS_LISTEN=0.0.0.0:9090 PARLOR_WEB=true
USER 65532:65532
EXPOSE 50051 9090
ENTRYPOINT ["parlor-engine"]
CMD ["serve"]
