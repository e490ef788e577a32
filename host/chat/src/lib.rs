//! A client of OpenAI's Chat Completions.
