/** Finds the public interface of a class: its export, constructors and members. */
import {
  type Checker,
  ModifierFlags,
  type Signature,
  SymbolFlags,
  type Type,
  type Symbol as TypeScriptSymbol,
} from "typescript/sync";
import { isLibraryPath, type TypedNode } from "./jsdoc.ts";

/** The export through which a class can be imported. */
export interface ClassLocation {
  readonly file: string;
  readonly exportName: string;
}

export function isPublicMember(member: TypeScriptSymbol): boolean {
  if (member.name.startsWith("#") || member.name.startsWith("__@")) return false;
  const handle = member.valueDeclaration;
  const declaration: TypedNode | undefined = handle && !isLibraryPath(handle.path) ? handle.resolve() : undefined;
  return !((declaration?.modifierFlags ?? 0) & ModifierFlags.NonPublicAccessibilityModifier);
}

/** Returns the public construct signatures of the class `classType`, or none if it is abstract. */
export function listConstructors(classType: Type): Signature[] {
  return classType.getConstructSignatures().filter((signature) => {
    const declaration: TypedNode | undefined = signature.declaration?.resolve();
    return !signature.isAbstract && !((declaration?.modifierFlags ?? 0) & ModifierFlags.NonPublicAccessibilityModifier);
  });
}

/** Returns undefined if the source file of the class `symbol` does not export it. */
export function findClassLocation(symbol: TypeScriptSymbol, checker: Checker): ClassLocation | undefined {
  const sourceFile = symbol.valueDeclaration?.resolve()?.getSourceFile();
  const moduleSymbol =
    sourceFile && !sourceFile.isDeclarationFile && checker.getSymbolOfSourceFile(sourceFile.fileName);
  const exported = (moduleSymbol ? checker.getExportsOfModule(moduleSymbol) : []).find(
    (candidate) =>
      (candidate.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(candidate) : candidate).id === symbol.id,
  );
  return sourceFile && exported && { file: sourceFile.fileName, exportName: exported.name };
}
