package dev.sortie.arrow.internal.framing;

import java.io.IOException;

/** A frame is not as it was written. */
public final class CorruptFrameException extends IOException {
  private static final long serialVersionUID = 1L;

  public CorruptFrameException(String how) {
    super(how);
  }
}
