FROM python:3.11-slim
RUN --mount=type=bind,target=/source pip install --no-cache-dir --constraint /source/requirements.txt "/source[server]"
RUN useradd --system hindsight && install -d -o hindsight -m 0700 /var/lib/hindsight
USER hindsight
ENV HINDSIGHT_DATA_DIR=/var/lib/hindsight HF_HOME=/var/lib/hindsight/models
ENTRYPOINT ["hindsight"]
