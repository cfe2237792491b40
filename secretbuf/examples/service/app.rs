//! The HTTP side: `POST /verify/{id}` with the body's HMAC, in hex, in `x-signature`.

use super::ring::Ring;
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use secretbuf::ownership::ownership;
use secretbuf::sync::Shared;
use tokio::sync::watch;

const BODY_LIMIT: usize = 1 << 20;

/// The current ring. One that is replaced is wiped when the last check that uses it ends.
pub type Keys = watch::Receiver<Shared<Ring>>;

/// Answers 204 for a right signature, 401 for any other, and 413 for a body past the limit.
pub fn router(keys: Keys) -> Router {
    Router::new()
        .route("/verify/{id}", post(verify))
        .with_state(keys)
}

/// It takes the ring only after the body has arrived, so a slow client keeps no old key alive.
#[ownership(no_secret_across_await)]
async fn verify(
    State(keys): State<Keys>,
    Path(id): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> StatusCode {
    let Ok(message) = to_bytes(body, BODY_LIMIT).await else {
        return StatusCode::PAYLOAD_TOO_LARGE;
    };
    let tag = headers
        .get("x-signature")
        .and_then(|tag| hex::decode(tag).ok());
    let ring = keys.borrow().clone();
    match tag {
        Some(tag) if ring.verifies(&id, &message, &tag) => StatusCode::NO_CONTENT,
        _ => StatusCode::UNAUTHORIZED,
    }
}
