package dev.sortie.kernels.internal.cuda.driver;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import jcuda.LibUtils;

/**
 * Takes the place of JCuda's loader, and loads the driver's binding from a file of its own.
 *
 * <p>JCuda unpacks the binding in place, under a fixed name in the temporary directory. A second
 * JVM may then load half a file, and a second class loader may not load that file at all. JCuda has
 * no setting for this, and its classes fail unless their call to the loader returns.
 */
public class JcudaUnpacker {
  private static final String JCUDAS_LOADER = "jcuda/LibUtilsCuda";

  private JcudaUnpacker() {}

  /** Defines JCuda's loader as an empty subclass, which inherits {@link #loadLibrary}. */
  static void install() throws IOException, IllegalAccessException {
    try {
      MethodHandles.privateLookupIn(LibUtils.class, MethodHandles.lookup())
          .defineClass(emptySubclass());
    } catch (LinkageError e) {
      // The application has used JCuda already, or has it in a class loader that cannot see this
      // one.
      System.getLogger(JcudaUnpacker.class.getName())
          .log(System.Logger.Level.DEBUG, "JCuda keeps its loader", e);
    }
  }

  /** JCuda's classes call this as they are initialised. */
  public static void loadLibrary(String name, String... dependencies) throws IOException {
    if (!name.startsWith("JCudaDriver")) {
      LibUtils.loadLibrary(name, dependencies);
      return;
    }
    String fileName = LibUtils.createLibraryFileName(name);
    Path file = Files.createTempFile("sortie-", "-" + fileName);
    try (InputStream library = LibUtils.class.getResourceAsStream("/lib/" + fileName)) {
      if (library == null) {
        throw new UnsatisfiedLinkError("lib/" + fileName + " is not on the class path");
      }
      try (OutputStream copy = Files.newOutputStream(file)) {
        library.transferTo(copy);
      }
      System.load(file.toAbsolutePath().toString());
    } finally {
      Files.delete(file);
    }
  }

  /** A class file, as chapter 4 of the JVM's specification lays it out. */
  private static byte[] emptySubclass() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeInt(0xCAFEBABE);
    out.writeInt(61); // Java 17
    out.writeShort(5); // Constants 1 to 4: a name and its class, twice.
    int constant = 1;
    for (String name : List.of(JCUDAS_LOADER, JcudaUnpacker.class.getName().replace('.', '/'))) {
      out.writeByte(1);
      out.writeUTF(name);
      out.writeByte(7);
      out.writeShort(constant);
      constant += 2;
    }
    out.writeShort(Modifier.PUBLIC);
    out.writeShort(2); // This class.
    out.writeShort(4); // Its superclass.
    out.writeLong(0); // No interfaces, fields, methods or attributes.
    return bytes.toByteArray();
  }
}
