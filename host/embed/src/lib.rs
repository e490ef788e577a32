//! Turning text into vectors, in process or through an endpoint.
