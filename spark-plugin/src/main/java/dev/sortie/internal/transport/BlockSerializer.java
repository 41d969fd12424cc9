package dev.sortie.internal.transport;

import dev.sortie.arrow.internal.framing.CorruptFrameException;
import dev.sortie.arrow.internal.store.ReusedBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.unsafe.Platform;
import org.xerial.snappy.SnappyError;
import scala.reflect.ClassTag;

/** Streams {@link Frame}s for Spark's shuffle. A frame that was read is valid until the next is. */
public final class BlockSerializer extends Serializer implements Serializable {
  private static final long serialVersionUID = 1L;

  @Override
  public boolean supportsRelocationOfSerializedObjects() {
    return true;
  }

  @Override
  public SerializerInstance newInstance() {
    return new Instance();
  }

  /** Codecs meet damaged bytes with errors of every kind. */
  static IOException corrupt(Throwable codecError) {
    return new IOException("A shuffle block of Sortie's is corrupt: " + codecError, codecError);
  }

  /** Spark's Scala expects these to pass through methods that do not declare them. */
  private static RuntimeException rethrow(IOException e) {
    Platform.throwException(e);
    return new UncheckedIOException(e);
  }

  private static UnsupportedOperationException onlyShuffles() {
    return new UnsupportedOperationException("This serializer only streams a shuffle's records");
  }

  private static final class Instance extends SerializerInstance {
    private final ReusedBuffer buffer = new ReusedBuffer();

    @Override
    public SerializationStream serializeStream(OutputStream out) {
      return new Writer(out);
    }

    @Override
    public DeserializationStream deserializeStream(InputStream in) {
      return new Reader(in, buffer);
    }

    @Override
    public <T> ByteBuffer serialize(T value, ClassTag<T> tag) {
      throw onlyShuffles();
    }

    @Override
    public <T> T deserialize(ByteBuffer bytes, ClassTag<T> tag) {
      throw onlyShuffles();
    }

    @Override
    public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> tag) {
      throw onlyShuffles();
    }
  }

  private static final class Writer extends SerializationStream {
    private final OutputStream out;

    Writer(OutputStream out) {
      this.out = out;
    }

    /** The key is the partition, which a reader knows already. */
    @Override
    public <T> SerializationStream writeKey(T key, ClassTag<T> tag) {
      return this;
    }

    @Override
    public <T> SerializationStream writeObject(T value, ClassTag<T> tag) {
      try {
        ((Frame) value).writeTo(out);
      } catch (IOException e) {
        throw rethrow(e);
      }
      return this;
    }

    @Override
    public void flush() {
      try {
        out.flush();
      } catch (IOException e) {
        throw rethrow(e);
      }
    }

    @Override
    public void close() {
      try {
        out.close();
      } catch (IOException e) {
        throw rethrow(e);
      }
    }
  }

  /** Every stream ends so, and a stack trace costs more than reading a tiny block. */
  private static final class EndOfStream extends EOFException {
    private static final long serialVersionUID = 1L;

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }

  private static final class Reader extends DeserializationStream {
    private final InputStream in;
    private final ReusedBuffer buffer;

    Reader(InputStream in, ReusedBuffer buffer) {
      this.in = in;
      this.buffer = buffer;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T> T readKey(ClassTag<T> tag) {
      return (T) Integer.valueOf(0);
    }

    /** Spark takes an {@link EOFException} for the end, so it is thrown only between frames. */
    @Override
    @SuppressWarnings("unchecked")
    public <T> T readObject(ClassTag<T> tag) {
      Frame frame;
      try {
        frame = Frame.read(in, buffer);
      } catch (EOFException e) {
        throw new UncheckedIOException(
            new IOException("A shuffle block of Sortie's is truncated", e));
      } catch (CorruptFrameException e) {
        throw new UncheckedIOException(
            new IOException("A shuffle block of Sortie's is corrupt: " + e.getMessage(), e));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } catch (RuntimeException | SnappyError e) {
        throw new UncheckedIOException(corrupt(e));
      }
      if (frame == null) {
        throw rethrow(new EndOfStream());
      }
      return (T) frame;
    }

    @Override
    public void close() {
      try {
        in.close();
      } catch (IOException e) {
        throw rethrow(e);
      }
    }
  }
}
