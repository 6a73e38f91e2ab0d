using System.IO;
using UnrealBuildTool;

public class Surefoot : ModuleRules
{
	public Surefoot(ReadOnlyTargetRules Target) : base(Target)
	{
		string Sdk = Path.Combine(ModuleDirectory, "Private", "Sdk");
		if (!Directory.Exists(Sdk))
		{
			throw new BuildException("This copy of Surefoot lacks its C++ core. Install it with sdk/unreal/package.");
		}
		PrivateIncludePaths.Add(Path.Combine(Sdk, "include"));

		// Private/Sdk and Private/Plain are standard C++, and must not meet the engine's macros.
		PCHUsage = PCHUsageMode.NoPCHs;
		bUseUnity = false;

		PublicDependencyModuleNames.AddRange(new[] { "Core", "CoreUObject", "DeveloperSettings", "Engine" });
		PrivateDependencyModuleNames.AddRange(new[] { "CoreOnline", "HTTP", "PhysicsCore" });
	}
}
