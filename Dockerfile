FROM python:3.11.14-slim-bookworm AS base
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home brandpulse && install -d -o brandpulse /models


# Triton for CPUs, from NVIDIA's wheel: a fraction of the size of their image. Its Python backend returns
# wrong output under numpy 2.
FROM base AS triton
ARG TRITON=/usr/local/lib/python3.11/site-packages/pytriton/tritonserver
COPY constraints.txt /tmp/
RUN pip install "numpy<2" "$(grep '^onnxruntime==' /tmp/constraints.txt)" \
    && pip install --no-deps nvidia-pytriton==0.7.0 \
    && ln -s $TRITON/python_backend_stubs/3.11/triton_python_backend_stub $TRITON/backends/python/ \
    && ln -s $TRITON /opt/tritonserver
ENV PATH=$PATH:$TRITON/bin
USER 10001


FROM base AS brandpulse
RUN --mount=type=bind,target=/source,rw pip install --constraint /source/constraints.txt /source
USER 10001
WORKDIR /home/brandpulse
ENTRYPOINT ["brandpulse"]
