package dev.sortie.it.architecture;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.sortie.internal.compat.Feature;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.junit.jupiter.api.Test;

/** Keeps all that the plugin reaches by name where the probe at start-up will find it. */
class ReflectionTest {
  private static final String PROBED = "dev.sortie.internal.compat.Probed";
  private static final JavaClasses PLUGIN =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(file -> file.matches(Pattern.compile(".*/sortie/(internal/.*|[^/]*)")))
          .importPackages("dev.sortie");

  private static final Pattern REFLECTIVE =
      Pattern.compile(
          String.join(
              "|",
              "java\\.lang\\.reflect\\..*",
              "java\\.lang\\.invoke\\.(MethodHandle|VarHandle).*",
              "java\\.lang\\.Class\\.(forName|newInstance|getResource.*|getRecordComponents)",
              "java\\.lang\\.Class\\.get(Declared)?(Method|Field|Constructor)s?",
              ".*ClassLoader\\.(loadClass|getResource.*)",
              "org\\.apache\\.commons\\.lang3?\\.reflect\\..*",
              "org\\.apache\\.spark\\..*\\.(classForName|classIsLoadable|makeCopy)"));

  /** The mechanism itself, and what looks into the application's own values. */
  private static final Pattern ALLOWED =
      Pattern.compile("dev\\.sortie\\.internal\\.(compat\\.(Reflection|LinkProbe)|rdd\\.Value).*");

  @Test
  void onlyTheProbeReflects() {
    assertEquals(
        List.of(),
        accesses()
            .filter(use -> REFLECTIVE.matcher(target(use)).matches())
            .filter(use -> !ALLOWED.matcher(use.getOriginOwner().getName()).matches())
            // An override hands on the arguments that Spark gave it.
            .filter(use -> !use.getOrigin().getName().equals("makeCopy"))
            .map(JavaAccess::getDescription)
            .toList());
  }

  @Test
  void everySearchIsKeptInAStaticField() {
    for (JavaClass type : PLUGIN) {
      List<JavaAccess<?>> searches =
          type.getAccessesFromSelf().stream()
              .filter(use -> target(use).equals(PROBED + ".by"))
              .toList();
      assertEquals(searches.size(), probedFields(type).count(), type.getName());
      searches.forEach(use -> assertEquals("<clinit>", use.getOrigin().getName(), type.getName()));
    }
    assertEquals(
        List.of(PROBED),
        accesses()
            .filter(use -> target(use).equals("dev.sortie.internal.compat.Reflection.<init>"))
            .map(use -> use.getOriginOwner().getName())
            .toList());
  }

  @Test
  void theProbeReachesEverySearch() throws IllegalAccessException {
    Deque<Object> waiting = new ArrayDeque<>();
    for (Feature part : Feature.values()) {
      waiting.addAll((List<?>) FieldUtils.readField(part, "classes", true));
    }
    Set<String> reached = new HashSet<>();
    while (!waiting.isEmpty()) {
      String name = (String) waiting.remove();
      if (PLUGIN.contain(name) && reached.add(name)) {
        PLUGIN.get(name).getAccessesFromSelf().stream()
            .forEach(use -> waiting.add(use.getTargetOwner().getName()));
      }
    }
    List<String> searchers =
        PLUGIN.stream()
            .filter(type -> probedFields(type).findAny().isPresent())
            .map(JavaClass::getName)
            .toList();
    assertFalse(searchers.isEmpty());
    assertEquals(List.of(), searchers.stream().filter(name -> !reached.contains(name)).toList());
  }

  private static Stream<JavaField> probedFields(JavaClass type) {
    return type.getFields().stream()
        .filter(field -> field.getRawType().getName().equals(PROBED))
        .filter(field -> field.getModifiers().contains(JavaModifier.STATIC));
  }

  private static Stream<JavaAccess<?>> accesses() {
    return PLUGIN.stream().flatMap(type -> type.getAccessesFromSelf().stream());
  }

  private static String target(JavaAccess<?> use) {
    return use.getTargetOwner().getName() + "." + use.getName();
  }
}
