FROM python:3.11-slim

ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1
COPY requirements.txt /source/
RUN pip install --no-deps -c /source/requirements.txt --index-url https://download.pytorch.org/whl/cpu torch \
    && pip install -r /source/requirements.txt
COPY . /source
RUN pip install --no-deps /source \
    && useradd --create-home --uid 10001 inkling \
    && install -d -o inkling -g inkling -m 700 /data /cache

USER inkling
WORKDIR /home/inkling
ENV INKLING_DATA_DIR=/data INKLING_CACHE_DIR=/cache/inkling HF_HOME=/cache/huggingface
EXPOSE 8000
CMD ["inkling", "serve", "--host", "0.0.0.0", "--port", "8000"]
