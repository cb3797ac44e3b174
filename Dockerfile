ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY deploy/install-packages deploy/packages.txt deploy/
RUN deploy/install-packages build
COPY . .
RUN cmake --preset release -DCASCADE_BUILD_TESTS=OFF \
 && cmake --build --preset release \
 && deploy/collect-runtime /runtime

FROM scratch
COPY --from=build /runtime/ /
USER 10001:10001
ENV PATH=/usr/local/bin:/usr/bin CASCADED_DATA_DIR=/data
VOLUME /data
EXPOSE 50051 8080
HEALTHCHECK --interval=15s --timeout=6s --start-period=5s CMD ["cascadectl", "health"]
STOPSIGNAL SIGTERM
ENTRYPOINT ["cascaded"]
CMD ["--listen", "0.0.0.0:50051", "--http", "0.0.0.0:8080"]
