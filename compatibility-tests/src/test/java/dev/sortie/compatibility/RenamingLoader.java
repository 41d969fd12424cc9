package dev.sortie.compatibility;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * A second copy of Spark, Iceberg and Sortie, in which some of Spark's names are spelt backwards
 * wherever its classes have them. That Spark still works, as a vendor's would.
 */
final class RenamingLoader extends ClassLoader {
  private final List<String> names;

  private RenamingLoader(List<String> names) {
    super(RenamingLoader.class.getClassLoader());
    this.names = names;
  }

  /** Runs that copy's own instance of the job. */
  static Object run(Class<? extends Callable<?>> job, String... names) throws Exception {
    ClassLoader loader = new RenamingLoader(List.of(names));
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(loader);
    try {
      return ((Callable<?>) loader.loadClass(job.getName()).getConstructor().newInstance()).call();
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (!name.startsWith("org.apache.spark.")
        && !name.startsWith("org.apache.iceberg.")
        && !name.startsWith("dev.sortie.")) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    byte[] code = code(name.replace('.', '/') + ".class");
    if (code == null) {
      throw new ClassNotFoundException(name);
    }
    return defineClass(name, code, 0, code.length);
  }

  @Override
  public InputStream getResourceAsStream(String file) {
    byte[] code = file.endsWith(".class") ? code(file) : null;
    return code == null ? super.getResourceAsStream(file) : new ByteArrayInputStream(code);
  }

  private byte[] code(String file) {
    boolean isSparks =
        file.startsWith("org/apache/spark/") || file.startsWith("org/apache/iceberg/");
    String original = isSparks ? swapped(file) : file;
    try (InputStream in = getParent().getResourceAsStream(original)) {
      if (in == null) {
        return null;
      }
      byte[] code = in.readAllBytes();
      return isSparks ? renamed(new String(code, ISO_8859_1)).getBytes(ISO_8859_1) : code;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A renamed class is found by its new name, and no longer by its old one. */
  private String swapped(String file) {
    String original = file;
    for (String name : names) {
      original = original.replace(backwards(name), name);
    }
    return original.equals(file) ? renamed(file) : original;
  }

  private String renamed(String text) {
    for (String name : names) {
      text = text.replace(name, backwards(name));
    }
    return text;
  }

  private static String backwards(String name) {
    return new StringBuilder(name).reverse().toString();
  }
}
