package dev.sortie.kernels.internal.cpu;

import dev.sortie.kernels.internal.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Copies arrays of any primitive to and from native memory, a cached piece at a time. */
final class JavaArrays {
  private final ByteBuffer piece = ByteBuffer.allocate(1 << 14).order(ByteOrder.LITTLE_ENDIAN);

  void upload(Object array, long byteOffset, long to, long bytes) {
    for (long done = 0; done < bytes; done += piece.capacity()) {
      int size = (int) Math.min(piece.capacity(), bytes - done);
      fillPiece(array, byteOffset + done, size);
      Memory.copy(piece.array(), 0, to + done, size);
    }
  }

  void download(long from, Object array, long byteOffset, long bytes) {
    for (long done = 0; done < bytes; done += piece.capacity()) {
      int size = (int) Math.min(piece.capacity(), bytes - done);
      Memory.copy(from + done, piece.array(), 0, size);
      emptyPiece(array, byteOffset + done, size);
    }
  }

  private void fillPiece(Object array, long at, int size) {
    if (array instanceof long[] longs) {
      piece.asLongBuffer().put(longs, (int) (at / 8), size / 8);
    } else if (array instanceof double[] doubles) {
      piece.asDoubleBuffer().put(doubles, (int) (at / 8), size / 8);
    } else if (array instanceof int[] ints) {
      piece.asIntBuffer().put(ints, (int) (at / 4), size / 4);
    } else if (array instanceof float[] floats) {
      piece.asFloatBuffer().put(floats, (int) (at / 4), size / 4);
    } else if (array instanceof short[] shorts) {
      piece.asShortBuffer().put(shorts, (int) (at / 2), size / 2);
    } else {
      piece.put(0, (byte[]) array, (int) at, size);
    }
  }

  private void emptyPiece(Object array, long at, int size) {
    if (array instanceof long[] longs) {
      piece.asLongBuffer().get(longs, (int) (at / 8), size / 8);
    } else if (array instanceof double[] doubles) {
      piece.asDoubleBuffer().get(doubles, (int) (at / 8), size / 8);
    } else if (array instanceof int[] ints) {
      piece.asIntBuffer().get(ints, (int) (at / 4), size / 4);
    } else if (array instanceof float[] floats) {
      piece.asFloatBuffer().get(floats, (int) (at / 4), size / 4);
    } else if (array instanceof short[] shorts) {
      piece.asShortBuffer().get(shorts, (int) (at / 2), size / 2);
    } else {
      piece.get(0, (byte[]) array, (int) at, size);
    }
  }
}
