//! Prost's codec, but reading from a plain slice, which is quicker than from tonic's buffer.

use std::marker::PhantomData;

use prost::Message;
use prost::bytes::Buf;
use tonic::Status;
use tonic::codec::{BufferSettings, Codec, DecodeBuf, Decoder};
use tonic_prost::ProstEncoder;

pub(crate) struct SliceCodec<Sent, Received>(PhantomData<(Sent, Received)>);

impl<Sent, Received> Default for SliceCodec<Sent, Received> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Sent, Received> Codec for SliceCodec<Sent, Received>
where
    Sent: Message + 'static,
    Received: Message + Default + 'static,
{
    type Encode = Sent;
    type Decode = Received;
    type Encoder = ProstEncoder<Sent>;
    type Decoder = Self;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::new(BufferSettings::default())
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<Sent, Received: Message + Default> Decoder for SliceCodec<Sent, Received> {
    type Item = Received;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Received>, Status> {
        let bytes = buffer.copy_to_bytes(buffer.remaining());
        // gRPC gives this status to a message that cannot be parsed.
        Received::decode(&*bytes).map(Some).map_err(|error| Status::internal(error.to_string()))
    }
}
