FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/opatlas && /opt/opatlas/bin/pip install --no-cache-dir '/source[s3,sso]'

FROM python:3.12-slim
# For `import --vendor`.
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/opatlas /opt/opatlas
RUN useradd --system --create-home --home-dir /var/lib/opatlas opatlas
USER opatlas
ENV PATH=/opt/opatlas/bin:$PATH OPATLAS_HOME=/var/lib/opatlas OPATLAS_LOG_FORMAT=json OPATLAS_LOG_LEVEL=info
VOLUME /var/lib/opatlas
EXPOSE 8000
ENTRYPOINT ["opatlas"]
CMD ["web", "--bind", "0.0.0.0:8000"]
