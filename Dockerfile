# Temporal's worker is built for glibc, so Alpine will not do.
FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
COPY bin bin
RUN npm run build
# As in the release archive, keep only the files that the command loads on this platform.
RUN node --input-type=module --eval "await (await import('./scripts/archive/contents.ts')).addWinddown('/packed')"

FROM node:24-bookworm-slim
# The worker checks Temporal's certificate against the system's roots.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY LICENSE ./
COPY --from=build /packed/lib ./
RUN chmod +x bin/winddown.js && ln -s /app/bin/winddown.js /usr/local/bin/winddown
# The root file system may be read-only, and the user may have no home folder.
ENV HOME=/tmp
USER 1000:1000
ENTRYPOINT ["winddown"]
CMD ["--help"]
