package dev.sortie.internal.compat;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Proxy;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.util.Utils;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.ClassVisitor;
import org.apache.xbean.asm9.Handle;
import org.apache.xbean.asm9.MethodVisitor;
import org.apache.xbean.asm9.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Finds members by name, for a {@link Probed}. It checks their types as it finds them, so that a
 * call that was found will not fail for its shape.
 */
public final class Reflection {
  Reflection() {}

  /**
   * A method, constructor or field that was found. The receiver, if it has one, is the first
   * argument.
   */
  public interface Invoker {
    Object with(@Nullable Object... arguments);
  }

  /** By the class loader that Spark loads extensions with. */
  public Class<?> type(String name) throws ClassNotFoundException {
    return Class.forName(name, false, Utils.getContextOrSparkClassLoader());
  }

  /** By the loader of another class. */
  public Class<?> typeBeside(Class<?> neighbour, String name) throws ClassNotFoundException {
    return Class.forName(name, false, neighbour.getClassLoader());
  }

  public Optional<Class<?>> typeIfPresent(String name) {
    try {
      return Optional.of(type(name));
    } catch (ClassNotFoundException absent) {
      return Optional.empty();
    }
  }

  /** Whether a public method's name contains the pattern, which is a sign of a feature. */
  public boolean hasMethod(Class<?> owner, String pattern) {
    return Stream.of(owner.getMethods())
        .map(Method::getName)
        .anyMatch(Pattern.compile(pattern).asPredicate());
  }

  /** The names of a class's own public methods that take nothing and return nothing. */
  List<String> commands(Class<?> owner) {
    return Stream.of(owner.getMethods())
        .filter(method -> method.getDeclaringClass() != Object.class)
        .filter(method -> method.getParameterCount() == 0 && method.getReturnType() == void.class)
        .map(Method::getName)
        .toList();
  }

  List<String> instanceFields(Class<?> owner) {
    return FieldUtils.getAllFieldsList(owner).stream()
        .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
        .map(Field::getName)
        .toList();
  }

  /** A public method, static or not, that returns this type or a subtype. */
  public Invoker method(Class<?> owner, String name, Class<?> result, Class<?>... parameters)
      throws ReflectiveOperationException {
    return call(owner.getMethod(name, parameters), result);
  }

  private static Invoker call(Method method, Class<?> result) throws ReflectiveOperationException {
    if (!result.isAssignableFrom(method.getReturnType())) {
      throw new NoSuchMethodException(method + " does not return " + result.getTypeName());
    }
    return call(MethodHandles.lookup().unreflect(method));
  }

  /** A method of the class's own, which may be private. */
  public Invoker hiddenMethod(Class<?> owner, String name, Class<?> result, Class<?>... parameters)
      throws ReflectiveOperationException {
    Method method = owner.getDeclaredMethod(name, parameters);
    method.setAccessible(true);
    return call(method, result);
  }

  /** Puts other code in place of some of an interface's methods. */
  public interface Overrider {
    /**
     * Gives an object that passes every other call on to the target.
     *
     * @param bodies for each of the names, in their order, code that takes the method's arguments
     */
    Object wrap(Object target, Body... bodies);
  }

  /** The code of a method. */
  public interface Body {
    @Nullable Object run(Object[] arguments);
  }

  /** The interface may have only one method of each name. */
  public Overrider overrider(Class<?> type, String... names) throws NoSuchMethodException {
    for (String name : names) {
      if (Stream.of(type.getMethods()).filter(m -> m.getName().equals(name)).count() != 1) {
        throw new NoSuchMethodException(type.getName() + "." + name);
      }
    }
    List<String> replaced = List.of(names);
    return (target, bodies) ->
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              int index = replaced.indexOf(method.getName());
              if (index >= 0) {
                return bodies[index].run(arguments);
              }
              if (method.isDefault()) {
                return InvocationHandler.invokeDefault(proxy, method, arguments);
              }
              try {
                Object result = method.invoke(target, arguments);
                // A builder returns itself.
                return result == target ? proxy : result;
              } catch (InvocationTargetException e) {
                throw e.getTargetException();
              }
            });
  }

  /** The method that {@code super} names in one of Sortie's classes. */
  public Invoker inherited(Class<?> subclass, String name, Class<?> result, Class<?>... parameters)
      throws ReflectiveOperationException {
    return call(
        MethodHandles.privateLookupIn(subclass, MethodHandles.lookup())
            .findSpecial(
                subclass.getSuperclass(),
                name,
                MethodType.methodType(result, parameters),
                subclass));
  }

  /** Reads a field, which may be private or inherited. */
  public Invoker field(Class<?> owner, String name, Class<?> type)
      throws ReflectiveOperationException {
    Field field = FieldUtils.getField(owner, name, true);
    if (field == null || !type.isAssignableFrom(field.getType())) {
      throw new NoSuchFieldException(type.getTypeName() + " " + owner.getName() + "." + name);
    }
    return call(MethodHandles.lookup().unreflectGetter(field));
  }

  /** The type of a field, which may be private or inherited. */
  public Class<?> fieldType(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = FieldUtils.getField(owner, name, true);
    if (field == null) {
      throw new NoSuchFieldException(owner.getName() + "." + name);
    }
    return field.getType();
  }

  public Invoker constructor(Class<?> owner, Class<?>... parameters)
      throws ReflectiveOperationException {
    return call(MethodHandles.lookup().unreflectConstructor(owner.getConstructor(parameters)));
  }

  /** The parameters of the constructor that has most. */
  public Class<?>[] longestConstructor(Class<?> owner) {
    return Stream.of(owner.getConstructors())
        .max(Comparator.comparingInt(Constructor::getParameterCount))
        .orElseThrow()
        .getParameterTypes();
  }

  Object emptyArray(Class<?> arrayType) {
    return Array.newInstance(arrayType.componentType(), 0);
  }

  /**
   * Copies a node of a plan, wherever its case class has the named parameters and whatever others
   * it has. The call takes the node, and then a value for each name.
   */
  public Invoker copier(Class<? extends TreeNode<?>> node, String... names)
      throws ReflectiveOperationException {
    Method copy =
        Stream.of(node.getMethods())
            .filter(method -> method.getName().equals("copy"))
            .max(Comparator.comparingInt(Method::getParameterCount))
            .orElseThrow(() -> new NoSuchMethodException(node.getName() + ".copy"));
    var unused = node.getConstructor(copy.getParameterTypes());
    List<String> parameters = Stream.of(copy.getParameters()).map(Parameter::getName).toList();
    if (!parameters.containsAll(List.of(names))) {
      throw new NoSuchMethodException(
          "%s takes %s, not %s".formatted(node.getName(), parameters, List.of(names)));
    }
    return arguments -> {
      TreeNode<?> original = node.cast(arguments[0]);
      @Nullable Object[] values = new Object[original.productArity()];
      for (int i = 0; i < values.length; i++) {
        int replaced = List.of(names).indexOf(parameters.get(i));
        values[i] = replaced < 0 ? original.productElement(i) : arguments[1 + replaced];
      }
      return original.makeCopy(values);
    };
  }

  /** The strings and called methods in the code of a class's methods whose names start so. */
  public Set<String> mentions(Class<?> owner, String methodPrefix) throws IOException {
    Set<String> mentions = new HashSet<>();
    MethodVisitor collector =
        new MethodVisitor(Opcodes.ASM9) {
          @Override
          public void visitLdcInsn(Object constant) {
            if (constant instanceof String text) {
              mentions.add(text);
            }
          }

          @Override
          public void visitMethodInsn(
              int opcode, String target, String name, String type, boolean onInterface) {
            mentions.add(name);
          }

          @Override
          public void visitInvokeDynamicInsn(
              String name, String type, Handle bootstrap, Object... parts) {
            Stream.of(parts).forEach(this::visitLdcInsn);
          }
        };
    visitCode(owner, methodPrefix, collector);
    return mentions;
  }

  static void visitCode(Class<?> owner, String methodPrefix, MethodVisitor visitor)
      throws IOException {
    String file = "/" + owner.getName().replace('.', '/') + ".class";
    try (InputStream in = owner.getResourceAsStream(file)) {
      if (in == null) {
        throw new FileNotFoundException(file);
      }
      new ClassReader(in)
          .accept(
              new ClassVisitor(Opcodes.ASM9) {
                @Override
                public @Nullable MethodVisitor visitMethod(
                    int access, String name, String descriptor, String generic, String[] thrown) {
                  return name.startsWith(methodPrefix) ? visitor : null;
                }
              },
              ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    }
  }

  /** Spark's own exceptions pass as they are, since it tells a fetch failure by its class. */
  private static Invoker call(MethodHandle target) {
    MethodHandle spread =
        target
            .asFixedArity()
            .asType(target.type().generic())
            .asSpreader(Object[].class, target.type().parameterCount());
    return arguments -> {
      try {
        return (Object) spread.invokeExact(arguments);
      } catch (Throwable e) {
        Platform.throwException(e);
        throw new AssertionError(e);
      }
    };
  }
}
