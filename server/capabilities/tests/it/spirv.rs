use capabilities::vulkan::{SpirvCapability, SpirvUse, StorageClass, Version};

fn spirv(name: &str) -> SpirvCapability {
    name.parse().unwrap()
}

#[test]
fn capabilities_have_aliases_ids_and_implications() {
    let demote = spirv("DemoteToHelperInvocationEXT");
    assert_eq!((demote.name(), demote.id()), ("DemoteToHelperInvocation", 5379));
    assert_eq!(demote.core_version(), Some(Version(1, 6)));
    assert_eq!(SpirvCapability::from_id(5379), Some(demote));
    assert!(demote.declares(spirv("Matrix")));
    assert_eq!(SpirvCapability::for_narrow_storage(8, StorageClass::PushConstant), Some(spirv("StoragePushConstant8")));
}

#[test]
fn instructions_and_enumerants_name_their_capabilities() {
    let query = SpirvUse::instruction("OpImageQuerySize").unwrap();
    assert!(query.is_enabled_by(&[spirv("ImageQuery")]) && !query.is_enabled_by(&[spirv("Shader")]));
    assert_eq!(SpirvUse::instruction("104"), Some(query));
    assert_eq!(SpirvUse::instruction("OpIAdd"), None);
    assert!(SpirvUse::find("BuiltIn", "BaseVertex").unwrap().capabilities().eq([spirv("DrawParameters")]));
}
