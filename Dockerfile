# The image for the Kubernetes example in docs/long-runs.md. Not yet built with Docker: .ci/shipping-test
# runs its script, and runs the binary in an otherwise empty root folder.
FROM rust:1-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3
WORKDIR /source
COPY . .
RUN scripts/package /dist "$(rustc --print host-tuple)"
RUN mkdir /queencount && tar -xzf /dist/queencount-*.tar.gz -C /queencount --strip-components 1

# The binary is static; the example needs only a shell beside it.
FROM busybox:stable
COPY --from=build /queencount/queencount /usr/local/bin/
COPY --from=build /queencount/LICENSE-* /usr/local/share/doc/queencount/
USER 65534:65534
ENTRYPOINT ["queencount"]
