"""The bundled methods. They use the engine as any other plugin does."""
