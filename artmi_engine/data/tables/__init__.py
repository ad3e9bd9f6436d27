"""The one reader of tables: tracks, labels, metadata, phone sets and utterance lists."""
