FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts scripts
COPY adapters adapters
COPY src src
RUN node scripts/build.mjs

# Not Alpine: the queue's locks call flock(2) in glibc.
FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/dist dist
# The bundle holds every dependency but this native one.
COPY --from=build /app/node_modules/koffi node_modules/koffi
COPY --from=build /app/node_modules/@koromix node_modules/@koromix
# /task-queue is not created here, so that the server refuses to start without its mount.
ENV TASK_QUEUE_DIR=/task-queue MCP_HOST=0.0.0.0 MCP_PORT=8485
USER 1000:1000
EXPOSE 8485
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.MCP_PORT + '/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["node", "/app/dist/cli.js"]
CMD ["serve", "--http"]
