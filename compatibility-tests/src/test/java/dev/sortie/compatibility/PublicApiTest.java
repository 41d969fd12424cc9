package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.internal.config.Setting;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Holds the jar to {@code public-api.txt}: the public signatures, and the settings' keys. */
@Tag("public-api")
class PublicApiTest {
  private static final Path KEPT = Path.of("src/test/resources/public-api.txt");
  private static final Path FOUND = Path.of("target/public-api.txt");

  @Test
  void noSignatureOrSettingHasGoneOrComeUnlisted() throws Exception {
    Set<String> found = new TreeSet<>();
    for (String file : JarTest.classFiles()) {
      if (file.startsWith("dev/sortie/") && !file.contains("/internal/")) {
        String name = file.replace(".class", "").replace('/', '.');
        signatures(Class.forName(name, false, getClass().getClassLoader())).forEach(found::add);
      }
    }
    Setting.ALL.forEach(setting -> found.add(setting.key()));
    Files.write(FOUND, found);

    List<String> kept = Files.readAllLines(KEPT);
    assertEquals(
        List.of(),
        kept.stream().filter(line -> !found.contains(line)).toList(),
        "Users depend on these, and they are gone");
    found.removeAll(Set.copyOf(kept));
    assertEquals(Set.of(), found, "Document these, and copy " + FOUND + " to " + KEPT);
  }

  private static Stream<String> signatures(Class<?> type) {
    if (!isVisible(type.getModifiers())) {
      return Stream.empty();
    }
    Stream<String> supertypes =
        Stream.concat(
                Stream.ofNullable(type.getGenericSuperclass()),
                Stream.of(type.getGenericInterfaces()))
            .filter(supertype -> supertype != Object.class)
            .map(supertype -> "is a " + supertype.getTypeName());
    Stream<String> fields =
        Stream.of(type.getDeclaredFields())
            .filter(field -> isVisible(field.getModifiers()))
            .map(Field::toGenericString);
    Stream<String> calls =
        Stream.<Executable[]>of(type.getDeclaredConstructors(), type.getDeclaredMethods())
            .flatMap(Stream::of)
            .filter(call -> isVisible(call.getModifiers()) && !call.isSynthetic())
            .filter(call -> !Set.of("equals", "hashCode", "toString").contains(call.getName()))
            .map(Executable::toGenericString);
    String kind = Modifier.toString(type.getModifiers() & Modifier.classModifiers());
    return Stream.of(Stream.of(kind), supertypes, fields, calls)
        .flatMap(lines -> lines)
        .map(line -> type.getName() + ": " + line.replace(type.getName() + ".", ""));
  }

  private static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }
}
