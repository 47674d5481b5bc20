//! A codec for tonic that has small buffers, and can send bytes that are already encoded.

use std::marker::PhantomData;

use prost::Message;
use prost::bytes::{Buf, BufMut};
use tonic::Status;
use tonic::codec::{self, BufferSettings, DecodeBuf, Decoder, EncodeBuf, Encoder};

/// Each call and each watch has a buffer, which grows as needed. tonic's would begin at 8 KiB.
fn buffer_settings() -> BufferSettings {
    BufferSettings::new(512, 32 * 1024)
}

pub trait Outgoing: Send + 'static {
    fn send(self, buffer: &mut EncodeBuf<'_>);
}

impl<M: Message + 'static> Outgoing for M {
    fn send(self, buffer: &mut EncodeBuf<'_>) {
        buffer.put_slice(&self.encode_to_vec());
    }
}

pub struct Codec<Out, In>(PhantomData<fn(Out) -> In>);

impl<Out, In> Default for Codec<Out, In> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Out: Outgoing, In: Message + Default + 'static> codec::Codec for Codec<Out, In> {
    type Encode = Out;
    type Decode = In;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self::default()
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<Out: Outgoing, In> Encoder for Codec<Out, In> {
    type Item = Out;
    type Error = Status;

    fn encode(&mut self, message: Out, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        message.send(buffer);
        Ok(())
    }

    fn buffer_settings(&self) -> BufferSettings {
        buffer_settings()
    }
}

impl<Out, In: Message + Default> Decoder for Codec<Out, In> {
    type Item = In;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<In>, Status> {
        let bytes = buffer.copy_to_bytes(buffer.remaining());
        // prost reads a slice much faster than any other buffer.
        In::decode(&bytes[..]).map(Some).map_err(|error| Status::internal(error.to_string()))
    }

    fn buffer_settings(&self) -> BufferSettings {
        buffer_settings()
    }
}
