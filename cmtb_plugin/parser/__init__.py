"""All that touches AllenNLP: readers, embedder, model, decoder, metric, predictor."""
