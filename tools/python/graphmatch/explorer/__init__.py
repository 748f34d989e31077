"""An adapter for Model Explorer: `model-explorer --extensions graphmatch.explorer MODEL`. The server imports `main`."""
