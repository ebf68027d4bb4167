// The native methods of Workout.java.

#include <jni.h>

extern "C" JNIEXPORT jobjectArray JNICALL Java_app_Workout_throughJni(JNIEnv* jni, jclass workout,
                                                                      jclass item_class, jobject value) {
  jobject item = jni->AllocObject(item_class);
  jni->SetObjectField(item, jni->GetFieldID(item_class, "link", "Ljava/lang/Object;"), value);
  jni->SetStaticObjectField(workout, jni->GetStaticFieldID(workout, "fromNative", "Ljava/lang/Object;"),
                            item);
  jobjectArray result = jni->NewObjectArray(2, item_class, value);
  jni->SetObjectArrayElement(result, 1, item);
  return result;
}

extern "C" JNIEXPORT void JNICALL Java_app_Workout_holdInJni(JNIEnv* jni, jclass /*workout*/, jobject value) {
  static jobject held = nullptr;
  jni->DeleteGlobalRef(held);
  held = jni->NewGlobalRef(value);
}
