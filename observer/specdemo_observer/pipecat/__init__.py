"""Records a Pipecat pipeline: `PipelineWorker(pipeline, observers=[Observer("calls/")])`."""

from specdemo_observer.pipecat.observer import Observer

__all__ = ["Observer"]
