"""Every exercise of the course, by the name of the function that the student writes."""

from milviz.course._exercises import _bags, _experiments, _fisher, _kmeans, _milis, _vlad
from milviz.course._exercises._exercise import Exercise as Exercise

EXERCISES: dict[str, Exercise] = {
    exercise.name: exercise
    for module in (_bags, _kmeans, _vlad, _fisher, _milis, _experiments)
    for exercise in module.EXERCISES
}
