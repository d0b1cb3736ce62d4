# Triton on an NVIDIA GPU: docker compose -f docker-compose.yml -f docker-compose.gpu.yml up -d
services:
  models:
    command: [models, export, /models, --backend, onnxruntime]

  triton:
    build: !reset null
    image: nvcr.io/nvidia/tritonserver:26.07-py3
    user: "10001"
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
