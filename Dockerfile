# The board service of docker-compose.yml.
FROM node:22-alpine AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
COPY . .
RUN node scripts/build.js

FROM node:22-alpine
COPY --from=build /app/dist /app/dist
USER node
RUN mkdir -m 700 /home/node/.squad
