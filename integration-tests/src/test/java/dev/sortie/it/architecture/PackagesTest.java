package dev.sortie.it.architecture;

import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Keeps the production code's packages small, in layers, and with names that are used once. */
class PackagesTest {
  private static final int MAX_CLASSES = 22;
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.sortie");

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void noInternalClassSharesItsName() {
    List<String> namesakes =
        CLASSES.stream()
            .filter(
                type -> !type.isAnonymousClass() && !type.getSimpleName().equals("package-info"))
            .collect(groupingBy(JavaClass::getSimpleName))
            .values()
            .stream()
            .filter(same -> same.size() > 1 && same.stream().anyMatch(PackagesTest::isInternal))
            .flatMap(same -> same.stream().map(JavaClass::getName))
            .toList();
    assertEquals(List.of(), namesakes);
  }

  @Test
  void noPackageIsCrowded() {
    List<String> crowded =
        topLevelClassesBy(JavaClass::getPackageName).entrySet().stream()
            .filter(entry -> entry.getValue().size() > MAX_CLASSES)
            .map(entry -> entry.getKey() + " has " + entry.getValue().size() + " classes")
            .toList();
    assertEquals(List.of(), crowded);
  }

  private static Map<String, List<JavaClass>> topLevelClassesBy(Function<JavaClass, String> key) {
    return CLASSES.stream()
        .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
        .collect(groupingBy(key));
  }

  private static boolean isInternal(JavaClass type) {
    return type.getName().startsWith("dev.sortie.") && type.getName().contains(".internal.");
  }
}
